"""Lines the sentences of a document up with those that the project holds of it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ontograft._util.wording import words
from ontograft.model.mention import Sentence
from ontograft.store.mentions import Stored

# A sentence's offset in its document, if it is known, and its text.
Place = tuple[int | None, str]


def aligned(
    in_store: Sequence[Stored], sentences: Sequence[Sentence], was_raw: bool
) -> tuple[dict[int, int | None], list[Sentence]]:
    """The offset of each stored mention whose sentence is still there, by its row, and the sentences that are new."""
    waiting: dict[str, list[Sentence]] = defaultdict(list)
    for sentence in reversed(sentences):
        waiting[sentence.text].append(sentence)
    successors = {
        place: waiting[place[1]].pop() for place in sorted(places_of(in_store), key=_start) if waiting[place[1]]
    }
    offsets: dict[int, int | None] = {}
    whole, recut = _spaced(" ".join(s.text for s in sentences)) if in_store else "", set()
    # Format 2 put documents of one name together. An edit of one of those must not take the others away.
    is_mixed = not was_raw and contradict(places_of(in_store))
    for row, labelled, _, _, mention in in_store:
        if successor := successors.get((mention.offset, mention.text)):
            offsets[row] = successor.offset
        # Someone else may have cut the text into sentences in another way.
        elif is_mixed or ((labelled or not was_raw) and _spaced(mention.text) in whole):
            offsets[row] = mention.offset
            recut.update([] if labelled else [_spaced(mention.text)])
    in_pile = {successors.get((s.mention.offset, s.mention.text)) for s in in_store if not s.labelled}
    fresh = [sentence for sentence in sentences if sentence not in in_pile]
    return offsets, [s for s in fresh if not any(_spaced(s.text) in old or old in _spaced(s.text) for old in recut)]


def places_of(in_store: Iterable[Stored]) -> set[Place]:
    return {(stored.mention.offset, stored.mention.text) for stored in in_store}


def _start(place: Place) -> int:
    return place[0] or 0


def contradict(places: Iterable[Place]) -> bool:
    """Whether two of the sentences put different text at one offset."""
    located = sorted((offset, text) for offset, text in places if offset is not None)
    for (first, text), (second, following) in pairwise(located):
        shared = min(len(text) - (second - first), len(following))
        if shared > 0 and text[second - first :][:shared] != following[:shared]:
            return True
    return False


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "
