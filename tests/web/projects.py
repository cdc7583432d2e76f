"""What the tests read from a saved project, and the odd projects that they make."""

import ontograft
from ontograft.actions import Accept, Define, Rename

MARKUP = """</script><img src=x onerror="document.title='run'"><b>&amp;'{0}</b><!--"""


def rows(folder):
    """The types as saved, by name."""
    overview = ontograft.load(folder).overview()
    return {row.name: row for row in (*overview.types, *overview.set_aside)}


def log(folder):
    return [(decision.kind, decision.note) for decision in reversed(ontograft.load(folder).history())]


def full_of_markup(example, folder):
    """A project with markup wherever a user can put it. Its first proposal is named MARKUP."""
    pile = [
        {**record, "id": record["id"] + MARKUP, "text": f"🔥 {record['text']} {MARKUP}", "document": MARKUP}
        | {"start": record["start"] + 2, "end": record["end"] + 2, "source": MARKUP}
        for record in example.pile[:120]
    ]
    ontograft.expand(pile, ontology=example.tree, labelled=example.labelled, out=folder)
    project = ontograft.load(folder)
    first, second = (proposal.id for proposal in project.proposals[:2])
    for action in (Rename(first, MARKUP), Define(first, MARKUP), Rename("Event", f"Root {MARKUP}"), Accept(second)):
        project.edit(action, note=MARKUP, who=MARKUP)
    return folder
