"""What a command has changed in a project, for a terminal."""

from collections.abc import Callable, Iterable, Iterator

from rich.text import Text

from ontograft._util.progress import counted
from ontograft.model.recipe import NOUNS, Unit
from ontograft.report.terminal import excerpt, plain
from ontograft.views import Addition, Decision, Outcome, Removal

MOST_SUGGESTIONS = 10

Names = Callable[[str | None], str]


def outcome(done: Outcome, name: Names, follow: str, unit: Unit) -> Iterator[Text]:
    """`follow` is the command that takes up the suggestions."""
    facts = [f"Its id is {done.created}." * bool(done.created), done.effect]
    yield plain(" ".join(filter(None, [f"{done.decision.summary}.", *facts])))
    if done.would_move:
        total, target = sum(line.size for line in done.would_move), name(done.would_move[0].target)
        yield plain(f"{counted(total, f'more {NOUNS[unit]}')} would move to {target}. To move them: {follow}")
    for line in done.would_move[:MOST_SUGGESTIONS]:
        yield Text.assemble(plain(f"  {line.size:,} from {name(line.source)}: ", "cyan"), excerpt(line.examples[0]))


def addition(done: Addition, name: Names, unit: Unit) -> Iterator[Text]:
    labelled = f" and {counted(done.labelled, f'labelled {NOUNS[unit]}')}" * bool(done.labelled)
    repeated = f" The project had {done.repeated:,} already." * bool(done.repeated)
    yield Text(f"Added {counted(done.mentions, NOUNS[unit])}{labelled}.{repeated}")
    for proposal, master_id in done.recognised:
        other_id = f" ({master_id})" * (master_id not in (proposal, name(master_id)))
        yield plain(f"The master tree now holds {proposal}, as {name(master_id)}{other_id}.")


def removal(done: Removal) -> Iterator[Text]:
    yield Text(f"Forgot {counted(done.mentions, 'mention')}, also in the caches. Earlier exports and copies keep them.")
    if done.withdrawn:
        yield plain(f"Withdrawn, having no mention left: {', '.join(done.withdrawn)}.")
    if done.reworded:
        yield plain(f"Named or defined anew, without the forgotten words: {', '.join(done.reworded)}.")
    if done.scrubbed:
        yield Text(f"Quotations were removed from {done.scrubbed:,} of the log's entries.")
    if done.elsewhere:
        yield Text(f"Other documents have {counted(done.elsewhere, 'sentence')} word for word, and those stay.")


def history(decisions: Iterable[Decision]) -> Iterator[Text]:
    for one in decisions:
        remarks = " (undone)" * one.undone + (one.note and f" — {one.note}")
        yield Text.assemble(plain(f"{one.number:>4}  {one.when}  {one.who}  ", "dim"), plain(one.summary + remarks))
