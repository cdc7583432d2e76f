"""The commands that make a project."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import ontograft
from ontograft._util.progress import log
from ontograft.cli import options
from ontograft.cli.output import print_lines

if TYPE_CHECKING:
    from ontograft.project import Project


_Unit = Literal["trigger", "record"]


def demo(
    out: Annotated[Path | None, Option(metavar="DIR", help="Also save the project here.")] = None,
    unit: Annotated[_Unit, Option(help="Which of the two examples.")] = "trigger",
    force: options.Force = False,
) -> None:
    """Run `expand` on a bundled example: local news, or a sheet of incident records."""
    _present(ontograft.demo(out, force, unit), out)


_RUN: options.Bundle = {
    "ontology": (Annotated[Path | None, Option(metavar="FILE", help="The tree of known types, if any.")], None),
    "labelled": (Annotated[Path | None, Option(metavar="FILE", help="Mentions or records of known types.")], None),
    "new_types": (Annotated[int | None, Option(metavar="K", help="How many are missing, if you know.")], None),
    "all_new": (Annotated[bool, Option("--all-new", help="The pile holds no known type.")], False),
    "unit": (Annotated[_Unit | None, Option(help="What one event is: a trigger, or a whole row.")], None),
    "method": (Annotated[str | None, Option(metavar="NAME", help="A recipe; see `ontograft methods`.")], None),
    "settings": (options.Settings, None),
    "seed": (Annotated[int, Option(metavar="N", help="The same seed gives the same result.")], 0),
    "prefix": (Annotated[str, Option(help="What new ids start with.")], "NEW"),
    "base_iri": (Annotated[str | None, Option(metavar="IRI", help="What the prefix stands for.")], None),
    "force": (options.Force, False),
}
_READING = options.MENTION_FILES | options.TREE_FILES | options.LANGUAGE | options.DATES | options.CODES
_PILE = "Mentions without types, raw text, or a sheet of records."


@options.bundled(keywords=_RUN | options.MODELS | _READING)
def expand(
    pile: Annotated[list[Path], Argument(metavar="PILE...", help=_PILE)],
    out: Annotated[Path, Option(metavar="DIR", help="The project folder to write.")],
    keywords: options.Keywords,
) -> None:
    """Find the types that a tree lacks, and place, name and define them."""
    keywords["settings"] = options.pairs("--set", keywords["settings"])
    _present(ontograft.expand(pile, out=out, **keywords), out)


def _present(project: "Project", out: Path | None) -> None:
    from ontograft.report import terminal

    overview = project.overview()
    print_lines(terminal.tree(overview))
    if out is not None:
        folder = shlex.quote(str(out))
        log.info("Saved in %s. For a type's evidence: ontograft show %s NAME", folder, folder)
        log.info("To decide on the proposals: ontograft review %s", folder)
        if overview.leftovers:
            log.info("For the leftovers and their nearest types: ontograft show %s --leftovers", folder)
