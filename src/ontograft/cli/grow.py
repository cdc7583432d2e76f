"""The commands that make a project."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import ontograft
from ontograft.cli import options
from ontograft.cli.output import print_lines
from ontograft.progress import log

if TYPE_CHECKING:
    from ontograft.project import Project


def demo(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also save the project here.")] = None,
    force: options.Force = False,
) -> None:
    """Run `expand` on the bundled example of local news."""
    _present(ontograft.demo(out, force), out)


def expand(
    pile: Annotated[list[Path], typer.Argument(metavar="PILE...", help="Mentions without types, or raw text.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The project folder to write.")],
    ontology: Annotated[Path | None, typer.Option(metavar="FILE", help="The tree of known types, if any.")] = None,
    labelled: Annotated[Path | None, typer.Option(metavar="FILE", help="Mentions of known types.")] = None,
    new_types: Annotated[int | None, typer.Option(metavar="K", help="How many are missing, if you know.")] = None,
    all_new: Annotated[bool, typer.Option("--all-new", help="The pile holds no known type.")] = False,
    method: Annotated[str, typer.Option(metavar="NAME", help="A recipe; see `ontograft methods`.")] = "graft",
    settings: options.Settings = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same result.")] = 0,
    prefix: Annotated[str, typer.Option(help="What new ids start with.")] = "NEW",
    base_iri: Annotated[str | None, typer.Option(metavar="IRI", help="What the prefix stands for.")] = None,
    encoder: options.Encoder = None,
    concepts: options.Concepts = None,
    llm: options.Llm = None,
    llm_url: options.LlmUrl = None,
    scheduler: options.Scheduler = None,
    root: options.Root = None,
    language: options.Language = None,
    format: options.MentionFormat = None,
    ontology_format: options.OntologyFormat = None,
    columns: options.Columns = None,
    date_order: options.DateOrder = None,
    skip_bad: options.SkipBad = False,
    force: options.Force = False,
) -> None:
    """Find the types that a tree lacks, and place, name and define them."""
    project = ontograft.expand(
        pile,
        ontology=ontology,
        labelled=labelled,
        new_types=new_types,
        all_new=all_new,
        method=method,
        settings=options.pairs("--set", settings),
        seed=seed,
        prefix=prefix,
        base_iri=base_iri,
        encoder=encoder,
        concepts=concepts,
        llm=llm,
        llm_url=llm_url,
        scheduler=scheduler,
        out=out,
        force=force,
        root=root,
        language=language,
        format=format,
        ontology_format=ontology_format,
        columns=options.pairs("--column", columns),
        date_order=date_order,
        skip_bad=skip_bad,
    )
    _present(project, out)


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


COMMANDS = (demo, expand)
