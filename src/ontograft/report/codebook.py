"""The manual that coders work from: each type with its definition, examples and the types that it is confused with."""

from collections.abc import Iterable, Iterator, Sequence

from ontograft.model.mention import Mention
from ontograft.model.ontology import EventType, Ontology
from ontograft.report.documents import Block, Bold
from ontograft.report.snapshot import Viewable
from ontograft.views import Evidence, Excerpt

MOST_CONFUSED, MOST_WORDS = 3, 8
# Comparing every type with every other takes quadratic time, so past this only those with mentions are compared.
MOST_COMPARED_TYPES = 2_000
CONTEXT_CHARACTERS = 300
UNCHECKED = "†"


def blocks(project: Viewable, tree: Ontology, *, additions: bool, text: bool) -> Iterator[Block]:
    """`tree` has the types that the reader may see."""
    overview = project.overview()
    has_mentions = {row.id for row in overview.types if row.size or row.labelled}
    shown = [tree[id] for id in tree.descend() if not tree[id].synthetic and (tree[id].new or not additions)]
    in_use = [type_ for type_ in shown if not type_.deprecated]
    yield Block("title", ["Codebook" if tree[tree.root].synthetic else f"Codebook: {tree[tree.root].name}"])
    task = "Give each record" if overview.unit == "record" else "Give each word that tells of an event"
    legend = f"{UNCHECKED} marks an example whose type ontograft chose." if text else "The examples were left out."
    yield Block("paragraph", [f"{task} the most specific type that fits. {legend}"])
    yield Block("heading", ["Contents"])
    depths: dict[str | None, int] = {}
    for type_ in in_use:
        depths[type_.id] = depths.get(type_.parent, -1) + 1
        yield Block("item", [_label(type_)], depths[type_.id])
    for type_ in in_use:
        yield from _description(type_, tree)
        if type_.id in has_mentions or type_.new or len(tree) <= MOST_COMPARED_TYPES:
            yield from _evidence(project.evidence(type_.id), tree, text)
    if retired := [type_ for type_ in shown if type_.deprecated]:
        yield Block("heading", ["No longer in use"])
        for type_ in retired:
            successor = tree.get(type_.replaced_by or "")
            yield Block("item", [_label(type_), f": use {_label(successor)}" if successor else ""])


def _description(type_: EventType, tree: Ontology) -> Iterator[Block]:
    yield Block("heading", [type_.name])
    facts = {
        "Id": type_.id,
        "Path": " > ".join(tree.path_names(type_.id)),
        "Status": "proposed, and not yet accepted" if type_.status == "proposed" else None,
        "Definition": type_.definition,
        "Also called": "; ".join(type_.synonyms),
        "More specific types": "; ".join(tree[id].name for id in tree.children(type_.id) if not tree[id].deprecated),
    }
    yield from (_fact(name, fact) for name, fact in facts.items() if fact)


def _evidence(evidence: Evidence, tree: Ontology, text: bool) -> Iterator[Block]:
    if words := ", ".join(word for word, _ in evidence.type.triggers[:MOST_WORDS]):
        yield _fact("Common words", words)
    if text:
        yield from _list("Typical examples", _examples(evidence.typical, tree))
        yield from _list("Borderline examples", _examples(evidence.borderline, tree))
    id, neighbours = evidence.type.id, sorted(evidence.nearest, key=lambda neighbour: -neighbour.similarity)
    similar = [near.id for near in neighbours if near.id in tree and near.similarity > 0]
    # To choose between a type and one above it is no confusion.
    others = [tree[o] for o in similar if o not in tree.path(id) and id not in (tree.root, *tree.path(o))]
    items = ([_label(other), f": {other.definition}" if other.definition else ""] for other in others[:MOST_CONFUSED])
    yield from _list("Confused with", items)


def _examples(excerpts: Iterable[Excerpt], tree: Ontology) -> Iterator[Sequence[str]]:
    # A new parent's examples are its children's, which the reader may not be meant to see.
    for excerpt in (excerpt for excerpt in excerpts if excerpt.type in tree):
        start, whole = len(excerpt.before), excerpt.before + excerpt.trigger + excerpt.after
        before, trigger, after = Mention("", whole, start, start + len(excerpt.trigger)).excerpt(CONTEXT_CHARACTERS)
        mark = "" if excerpt.labelled or excerpt.decided else f" {UNCHECKED}"
        yield [f"“{before}", Bold(trigger), f"{after}”{mark}"]


def _list(heading: str, items: Iterable[Sequence[str]]) -> Iterator[Block]:
    if listed := [Block("item", item) for item in items]:
        yield Block("subheading", [heading])
        yield from listed


def _fact(name: str, fact: str) -> Block:
    return Block("paragraph", [Bold(f"{name}:"), f" {fact}"])


def _label(type_: EventType) -> str:
    return type_.name if type_.name == type_.id else f"{type_.name} ({type_.id})"
