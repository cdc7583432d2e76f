"""The commands that change what a project holds."""

from pathlib import Path
from typing import Annotated

import typer

import ontograft
from ontograft.cli import options
from ontograft.cli.output import print_lines


def add(
    folder: options.ProjectFolder,
    pile: Annotated[list[Path] | None, typer.Argument(metavar="[PILE]...", help="Mentions, or raw text.")] = None,
    ontology: Annotated[Path | None, typer.Option(metavar="FILE", help="A newer version of the tree.")] = None,
    labelled: Annotated[Path | None, typer.Option(metavar="FILE", help="More labelled mentions.")] = None,
    encoder: options.Encoder = None,
    concepts: options.Concepts = None,
    llm: options.Llm = None,
    llm_url: options.LlmUrl = None,
    scheduler: options.Scheduler = None,
    root: options.Root = None,
    format: options.MentionFormat = None,
    ontology_format: options.OntologyFormat = None,
    columns: options.Columns = None,
    date_order: options.DateOrder = None,
    skip_bad: options.SkipBad = False,
    note: options.Note = "",
    who: options.Who = None,
) -> None:
    """Take in more text, more labels or a newer tree, and keep every decision."""
    from ontograft.report import changes, questions, terminal

    project = ontograft.load(folder, encoder=encoder, concepts=concepts, llm=llm, llm_url=llm_url, scheduler=scheduler)
    done = project.add(
        pile or None,
        ontology=ontology,
        labelled=labelled,
        note=note,
        who=who,
        root=root,
        format=format,
        ontology_format=ontology_format,
        columns=options.pairs("--column", columns),
        date_order=date_order,
        skip_bad=skip_bad,
    )
    tree = project.ontology
    print_lines(changes.addition(done, lambda id: tree[id].name if id and id in tree else id or ""))
    if done.mentions or done.proposals:
        print_lines(terminal.news(project.overview()))
    if done.conflicts:
        print("Conflicts with the master tree, for you to decide:")
        print_lines(questions.listed(project.queue(done.conflicts), project.excerpts, str(folder), ""))


def forget(
    folder: options.ProjectFolder,
    documents: Annotated[list[str], typer.Argument(metavar="DOCUMENT...", help="Documents' names, or mentions' ids.")],
    encoder: options.Encoder = None,
    note: options.Note = "",
    who: options.Who = None,
) -> None:
    """Remove documents from a project and from every cache, for good."""
    from ontograft.report import changes

    print_lines(changes.removal(ontograft.load(folder, encoder=encoder).forget(documents, note, who)))


COMMANDS = (add, forget)
