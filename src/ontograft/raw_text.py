"""From the sentences of raw text to a pile of mentions, which are found a shard at a time as they are asked for."""

from collections.abc import Iterable, Iterator, Sequence

from ontograft.detection import find_triggers
from ontograft.detection.copies import without_copies
from ontograft.errors import InputError
from ontograft.mention import Mention, Sentence
from ontograft.services import Services


def mentions_of(sentences: Iterable[Sentence], labelled: Sequence[Mention], services: Services) -> Iterator[Mention]:
    """Every trigger that is found. `services` has the default encoder."""
    if services.language != "en":
        remedy = "Mark the triggers, with `start` and `end` or with the words as `trigger`."
        raise InputError(f"ontograft finds triggers in English only, not in {services.language!r}.", remedy)
    # The same document may have been given twice.
    distinct = list(dict.fromkeys(sentences))
    services.check_legible([sentence.text for sentence in distinct])
    return find_triggers(distinct, labelled, services)


def pile_of(
    sentences: Iterable[Sentence], labelled: Sequence[Mention], services: Services, may_be_empty: bool = False
) -> Iterator[Mention]:
    """The mentions worth clustering: none from a copied document, and none whose trigger says nothing."""
    given = list(sentences)
    kept, copies = without_copies(given)
    reader = services.for_detection()
    mentions = mentions_of(kept, labelled, reader)
    dictionary = reader.dictionary
    wanted = {dictionary.family(mention) for mention in labelled}
    taken = set_aside = 0
    for mention in mentions:
        if (family := dictionary.family(mention)) in wanted or dictionary.says_something(family):
            taken += 1
            yield mention
        else:
            set_aside += 1
    if not taken and not may_be_empty:
        raise InputError("No event was found in the raw text.", "Give more text, or mentions with their triggers.")
    services.note(
        f"Raw text: {taken:,} mentions were found in {len(given):,} sentences. "
        f"Set aside: {copies:,} copied documents, and {set_aside:,} light verbs and non-events."
    )
