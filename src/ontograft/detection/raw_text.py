"""From the sentences of raw text to a pile of mentions, which are found a shard at a time as they are asked for."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ontograft._util.cache import forgetting
from ontograft.detection import TriggerFinder
from ontograft.errors import InputError
from ontograft.model.mention import Mention, Sentence
from ontograft.stages.services import Services


def mentions_of(sentences: Iterable[Sentence], finder: TriggerFinder) -> Iterator[Mention]:
    """Every trigger that is found."""
    given = list(sentences)
    return _traced(given, _detected(given, finder))


def pile_of(
    sentences: Iterable[Sentence], labelled: Sequence[Mention], services: Services, may_be_empty: bool = False
) -> Iterator[Mention]:
    """The mentions worth clustering: none whose trigger says nothing."""
    given = list(sentences)
    reader = services.for_detection
    detected = _detected(given, TriggerFinder(labelled, reader))
    dictionary = reader.dictionary
    wanted = {dictionary.family(mention) for mention in labelled}
    counts: Counter[bool] = Counter()

    def is_taken(mention: Mention) -> bool:
        taken = (family := dictionary.family(mention)) in wanted or dictionary.says_something(family)
        counts[taken] += 1
        return taken

    yield from _traced(given, filter(is_taken, detected))
    if not counts[True] and not may_be_empty:
        raise InputError("No event was found in the raw text.", "Give more text, or mentions with their triggers.")
    services.note(
        f"Raw text: {counts[True]:,} mentions were found in {len(given):,} sentences. "
        f"Set aside: {counts[False]:,} light verbs and non-events."
    )


def check_language(language: str) -> None:
    if language != "en":
        remedy = "Mark the triggers, with `start` and `end` or with the words as `trigger`."
        raise InputError(f"ontograft finds triggers in English only, not in {language!r}.", remedy)


def _detected(sentences: list[Sentence], finder: TriggerFinder) -> Iterator[Mention]:
    check_language(finder.services.language)
    finder.services.check_legible([sentence.text for sentence in sentences])
    # The same document may have been given twice.
    return finder.find(list(dict.fromkeys(sentences)))


def _traced(sentences: list[Sentence], mentions: Iterable[Mention]) -> Iterator[Mention]:
    """A project keeps no sentence without a mention. In the cache these are tied to one that it does keep."""
    kept: set[str] = set()
    anchors: dict[str | None, str] = {}
    for mention in mentions:
        kept.add(mention.text)
        anchors.setdefault(mention.document, mention.text)
        yield mention
    others: dict[str, list[str]] = {}
    for sentence in sentences:
        if sentence.text not in kept and sentence.document in anchors:
            others.setdefault(anchors[sentence.document], []).append(sentence.text)
    forgetting.tie(others)
