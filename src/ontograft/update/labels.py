"""Turns the labels of mentions into ids of the tree, or into a tree where there is none."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from ontograft._util.graphs import reachable
from ontograft.errors import InputError
from ontograft.formats.labels import without_filler
from ontograft.formats.mentions.ids import Located
from ontograft.formats.reading import Context
from ontograft.formats.trees.paths import tree_of_labels
from ontograft.model.ontology import EventType, Ontology
from ontograft.model.recipe import NOUNS
from ontograft.update.codes import two_codes

ROOT_OF_NEW_TREE = "Event"


def tree_for(examples: list[Located], context: Context) -> Ontology:
    labels = {located.mention.type: located.where for located in examples if located.mention.type}
    if not labels:
        return Ontology([EventType(ROOT_OF_NEW_TREE, ROOT_OF_NEW_TREE)])
    context.note("No ontology was given, so the labels are the tree.")
    return tree_of_labels(labels, context)


def with_type_ids(
    examples: Iterable[Located], tree: Ontology, context: Context, successors: Mapping[str, str]
) -> Iterator[Located]:
    """`successors` has the types that stand for ids which the tree has lost."""
    noun = NOUNS[context.unit or "trigger"]
    outcomes: dict[str | None, str | InputError] = {
        None: InputError(f"The labelled {noun} has no type.", "Give it one, or move it to the pile.")
    }
    outcomes.update(successors.items())

    def is_code(label: str) -> bool:
        with suppress(InputError):
            return bool(tree.find(label))
        return False

    for located in examples:
        label = located.mention.type
        if label is not None and label not in outcomes:
            try:
                outcomes[label] = _current(tree.find(label if label in tree else without_filler(label)), tree, context)
            except InputError as error:
                outside = f" Only the branch {context.reading.root!r} is in use." * (context.reading.root is not None)
                remedy = f"Correct it or add it there. {error.remedy}"
                outcomes[label] = two_codes(label, is_code) or InputError(error.cause + outside, remedy)
        outcome = outcomes[label]
        if isinstance(outcome, InputError):
            context.bad(outcome, located.where)
        elif located.mention.text:
            yield located.with_type(outcome)


def _current(id: str, tree: Ontology, context: Context) -> str:
    """The type that stands for a deprecated one today."""

    def replacement(old: str) -> list[str | None]:
        return [tree[old].replaced_by] if tree[old].deprecated and tree[old].replaced_by in tree else []

    *earlier, last = reachable([id], replacement)
    if earlier:
        context.note("Labels of a deprecated type went to its replacement.", f"{tree[id].name} to {tree[last].name}")
    return last
