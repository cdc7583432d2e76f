"""TABS as a namer: the word that BERT most often offers in "TRIGGER is a ___ event". Needs the `train` extra."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from msgspec import Struct

from ontograft.nn.cloze import mask_words
from ontograft.stages._bert import corpus
from ontograft.stages.data import Batch, Known, Naming, Placement
from ontograft.stages.services import Services

WORDS_PER_MASK = 10


class Method(Struct, frozen=True):
    def apply(
        self, known: Known, clusters: Sequence[Batch], placements: Sequence[Placement], services: Services
    ) -> list[Naming]:
        texts = corpus(Batch.join(clusters).mentions, "cloze", services)
        offers = iter(mask_words(texts, known.states.get("cluster", {}), WORDS_PER_MASK))
        # Counted rank by rank, so that of two equally frequent words the better ranked one wins.
        by_rank = [zip(*islice(offers, len(cluster)), strict=True) for cluster in clusters]
        return [Naming(Counter(word for rank in ranks for word in rank).most_common(1)[0][0]) for ranks in by_rank]
