"""From the sentences of raw text to a pile of mentions."""

from collections.abc import Sequence

from ontograft.detection import find_triggers
from ontograft.detection.copies import without_copies
from ontograft.encoders.hub import DEFAULT_ENCODER
from ontograft.errors import InputError
from ontograft.mention import Mention, Sentence
from ontograft.services import Services


def mentions_of(sentences: Sequence[Sentence], labelled: Sequence[Mention], services: Services) -> list[Mention]:
    """Every trigger that is found. `services` has the default encoder."""
    if services.language != "en":
        remedy = "Mark the triggers, with `start` and `end` or with the words as `trigger`."
        raise InputError(f"ontograft finds triggers in English only, not in {services.language!r}.", remedy)
    services.check_legible([sentence.text for sentence in sentences])
    return find_triggers(sentences, labelled, services)


def pile_of(sentences: Sequence[Sentence], labelled: Sequence[Mention], services: Services) -> list[Mention]:
    """The mentions worth clustering: none from a copied document, and none whose trigger says nothing."""
    kept, copies = without_copies(sentences)
    # The head was trained on the default encoder's states, so a run with another one has that beside it.
    is_default = services.models.get("encoder") == DEFAULT_ENCODER
    reader = services if is_default else Services(models={"language": services.language})
    found = mentions_of(kept, labelled, reader)
    dictionary = reader.dictionary
    wanted = {dictionary.family(mention) for mention in labelled}
    pile = [m for m in found if (family := dictionary.family(m)) in wanted or dictionary.says_something(family)]
    if not pile:
        raise InputError("No event was found in the raw text.", "Give more text, or mentions with their triggers.")
    services.note(
        f"Raw text: {len(pile):,} mentions were found in {len(sentences):,} sentences. "
        f"Set aside: {copies:,} copied documents, and {len(found) - len(pile):,} light verbs and non-events."
    )
    return pile
