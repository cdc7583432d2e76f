"""The tree and a type's evidence, for a terminal. Users' text is passed as `Text`, so it is never read as markup."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ontograft.expansion import Expansion, Proposal
from ontograft.mention import Mention
from ontograft.ontology import Ontology

# Past this many types, the tree shows only the branches that have grown.
WHOLE_TREE_LIMIT = 150

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def plain(text: str, style: str = "") -> Text:
    """Text that cannot steer the terminal."""
    return Text(_CONTROL.sub(" ", text), style)


def tree(expansion: Expansion, whole: bool = False) -> Iterator[Text]:
    """The lines of the grown tree, new types marked with a plus, and then an account of every mention."""
    ontology = expansion.ontology
    proposals = {proposal.id: proposal for proposal in expansion.proposals}
    sizes = Counter(found.type for found in expansion.assignments)
    by_document = len({mention.document for mention in expansion.pile}) > 1
    shown = set(ontology)
    if not whole and len(expansion.base) > WHOLE_TREE_LIMIT:
        shown = {ontology.root, *(above for id in proposals for above in ontology.path(id))}
    waiting = [(ontology.root, "", "")]
    while waiting:
        id, guide, indent = waiting.pop()
        label = _proposal_line(proposals[id], by_document) if id in proposals else plain(ontology[id].name)
        if id not in proposals and sizes[id]:
            label.append(f"  {sizes[id]:,}", "dim")
        yield Text.assemble((guide, "dim"), label)
        children = [child for child in ontology.children(id) if child in shown]
        for child in reversed(children):
            fork, rail = ("└── ", "    ") if child == children[-1] else ("├── ", "│   ")
            waiting.append((child, indent + fork, indent + rail))
    yield Text()
    if hidden := len(ontology) - len(shown):
        yield Text(f"{hidden:,} types in branches that did not grow are hidden; `ontograft show --all` lists them.")
    proposed, left = sum(sizes[id] for id in proposals), sizes[None]
    yield Text(
        f"{_counted(len(expansion.pile), 'mention')}: {len(expansion.pile) - proposed - left:,} of known types, "
        f"{proposed:,} in {_counted(sum(not p.children for p in expansion.proposals), 'proposed type')} (+), "
        f"{left:,} left over."
    )


def evidence(expansion: Expansion, id: str) -> RenderableType:
    """All that is known of one type."""
    ontology = expansion.ontology
    type_ = ontology[id]
    proposal = next((proposal for proposal in expansion.proposals if proposal.id == id), None)

    def scored(pairs: Iterable[tuple[str, float]]) -> str:
        return ", ".join(f"{ontology[other].name} ({value:.2f})" for other, value in pairs)

    facts = {
        "Under": " > ".join(ontology[above].name for above in (ontology.root, *ontology.path(id))[:-1]),
        "Definition": type_.definition or "",
        "Children": ", ".join(ontology[child].name for child in ontology.children(id)),
    }
    examples: Sequence[Mention]
    if proposal:
        examples = proposal.examples
        facts |= {
            "Status": proposal.status + (", with a weak name" if proposal.weak else ""),
            "Mentions": f"{proposal.size:,}{_in_documents(proposal)}",
            "Triggers": _triggers(proposal.triggers),
            "Confidence": f"{proposal.confidence:.2f}",
            "Nearest types": scored(proposal.nearest),
            "Other likely parents": scored(proposal.likely_parents),
        }
    else:
        found = [(a.score, m) for m, a in zip(expansion.pile, expansion.assignments, strict=True) if a.type == id]
        labelled = [mention for mention in expansion.labelled if mention.type == id]
        mentions = [*(mention for _, mention in sorted(found, key=lambda pair: -pair[0])), *labelled]
        examples = mentions[:5]
        facts |= {
            "Mentions": f"{len(found):,} in the pile, {len(labelled):,} labelled",
            "Triggers": _triggers(Counter(mention.trigger.lower() for mention in mentions).most_common(8)),
        }
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for heading, fact in facts.items():
        if fact:
            table.add_row(heading, plain(fact))
    for number, mention in enumerate(examples):
        table.add_row("" if number else "Examples", excerpt(mention))
    return Group(Text.assemble(plain(type_.name, "bold"), plain("" if id == type_.name else f"  {id}", "dim")), table)


def leftovers(ontology: Ontology, nearest: Iterable[tuple[Mention, str | None]]) -> Iterator[Text]:
    """A line for each leftover: its id, its nearest type and its words."""
    for mention, id in nearest:
        near = f"near {ontology[id].name}  " if id else ""
        yield Text.assemble(plain(f"{mention.id}  ", "dim"), plain(near, "cyan"), excerpt(mention))


def excerpt(mention: Mention) -> Text:
    before, trigger, after = mention.excerpt()
    remarks = ", ".join(filter(None, (mention.modality, mention.document)))
    return Text.assemble(
        plain(before), plain(f"[{trigger}]", "bold"), plain(after), plain(remarks and f" ({remarks})", "dim")
    )


def _proposal_line(proposal: Proposal, by_document: bool) -> Text:
    about = "new parent" if proposal.children else ", ".join(trigger for trigger, _ in proposal.triggers[:3])
    weak = " (weak name)" if proposal.weak else ""
    details = (
        f"  {proposal.size:,}{_in_documents(proposal) * by_document} · {about} · confidence {proposal.confidence:.2f}"
    )
    return Text.assemble(plain(f"+ {proposal.name}", "bold green"), (weak, "yellow"), plain(details, "dim"))


def _in_documents(proposal: Proposal) -> str:
    named = any(mention.document for mention in proposal.examples)
    return f" in {_counted(proposal.documents, 'document')}" if named else ""


def _triggers(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{trigger} ({count:,})" for trigger, count in counts)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
