"""What a command has changed in a project, for a terminal."""

from collections.abc import Iterable, Iterator

from rich.text import Text

from ontograft._util.progress import counted
from ontograft.model.ontology import Ontology
from ontograft.model.recipe import NOUNS, Unit
from ontograft.report.terminal import excerpt, plain
from ontograft.views import Addition, Decision, Outcome, Removal

MOST_SUGGESTIONS = 10


def outcome(done: Outcome, tree: Ontology, follow: str, unit: Unit) -> Iterator[Text]:
    """`follow` is the command that takes up the suggestions."""
    facts = [f"Its id is {done.created}." * bool(done.created), done.effect]
    yield plain(" ".join(filter(None, [f"{done.decision.summary}.", *facts])))
    if done.would_move:
        total, target = sum(line.size for line in done.would_move), _name(tree, done.would_move[0].target)
        yield plain(f"{counted(total, f'more {NOUNS[unit]}')} would move to {target}. To move them: {follow}")
    for line in done.would_move[:MOST_SUGGESTIONS]:
        yield Text.assemble(
            plain(f"  {line.size:,} from {_name(tree, line.source)}: ", "cyan"), excerpt(line.examples[0])
        )


def addition(done: Addition, tree: Ontology, unit: Unit) -> Iterator[Text]:
    labelled = f" and {counted(done.labelled, f'labelled {NOUNS[unit]}')}" * bool(done.labelled)
    repeated = f" The project had {done.repeated:,} already." * bool(done.repeated)
    yield Text(f"Added {counted(done.mentions, NOUNS[unit])}{labelled}.{repeated}")
    for proposal, master_id in done.recognised:
        other_id = f" ({master_id})" * (master_id not in (proposal, _name(tree, master_id)))
        yield plain(f"The master tree now holds {proposal}, as {_name(tree, master_id)}{other_id}.")


def removal(done: Removal, unit: Unit, dry_run: bool) -> Iterator[Text]:
    amount = counted(done.mentions, NOUNS[unit]) + f" of {', '.join(done.documents)}" * bool(done.documents)
    if dry_run:
        yield plain(f"Nothing was changed. Without --dry-run, this forgets {amount}.")
        yield from (plain(f"  {' '.join(text.split())[:200]}", "dim") for text in done.examples)
    else:
        yield plain(f"Forgot {amount}, also in the caches. Earlier exports and copies keep them.")
    lists = {
        "Withdrawn, having nothing left": done.withdrawn,
        "Named or defined anew, without the forgotten words": done.reworded,
        "Types of the given tree that lose a quotation": done.undefined,
        "Copies that were folded in, and lose the text that they shared": done.copies,
    }
    yield from (plain(f"{heading}: {', '.join(names)}.") for heading, names in lists.items() if names)
    if done.master_dropped:
        remedy = "Take the quotation out of your file, and give it to `ontograft add --ontology`."
        yield Text(f"The master's file quotes the text, so the project's copy of it goes too. {remedy}")
    if done.scrubbed:
        yield Text(f"Quotations or names go from {done.scrubbed:,} of the log's entries.")
    if done.elsewhere:
        yield Text(f"Other documents have {counted(done.elsewhere, 'sentence')} word for word, and those stay.")


def history(decisions: Iterable[Decision]) -> Iterator[Text]:
    for one in decisions:
        remarks = " (undone)" * one.undone + (one.note and f" — {one.note}")
        yield Text.assemble(plain(f"{one.number:>4}  {one.when}  {one.who}  ", "dim"), plain(one.summary + remarks))


def _name(tree: Ontology, id: str | None) -> str:
    return "no type" if id is None else tree[id].name if id in tree else id
