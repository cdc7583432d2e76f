"""Hands mentions and names to BERT, for the methods that use it."""

from collections.abc import Sequence

import numpy as np

from ontograft.arrays import Floats, group_means
from ontograft.encoders.passages import PARTS, Layout, Writer
from ontograft.model.mention import Mention
from ontograft.nn.bert import Passage
from ontograft.nn.corpus import Corpus
from ontograft.stages.services import Services


def corpus(mentions: Sequence[Mention], layout: Layout, services: Services) -> Corpus:
    return Corpus(services.bert, passages(mentions, layout, services), PARTS[layout])


def passages(mentions: Sequence[Mention], layout: Layout, services: Services) -> list[Passage]:
    writer = Writer(services.bert)
    if layout == "concept":
        concepts = zip(mentions, services.concepts.of(mentions), strict=True)
        return [writer.concept(mention, concept.name, concept.description) for mention, concept in concepts]
    write = {"sentence": writer.sentence, "marked": writer.marked, "cloze": writer.cloze}[layout]
    return [write(mention) for mention in mentions]


def phrase_vectors(phrases: Sequence[str], services: Services, opening: bool) -> Floats:
    """Pretrained BERT's last state for each phrase: at its opening token, or else the mean over its own pieces."""
    pieces, owners = [], []
    for number, (ids, positions) in enumerate(map(Writer(services.bert).phrase, phrases)):
        for position in [0] if opening else positions:
            pieces.append(Passage(ids, ((position,),)))
            owners.append(number)
    return group_means(Corpus(services.bert, pieces, 1).untrained(), np.array(owners), len(phrases))
