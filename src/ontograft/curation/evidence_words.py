"""The words of a mention that speak most for its type."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ontograft.arrays import Ints
from ontograft.curation.replay import Curation
from ontograft.model.mention import Mention
from ontograft.model.state import Model
from ontograft.stages.pipeline import Pipeline

if TYPE_CHECKING:
    from ontograft.stages.classify import Classifier


def label_codes(curation: Curation, model: Model) -> Ints:
    """The code of each of the stages' labels."""
    return np.array([curation.codes.get(id, 0) for id in (*model.known_types, *model.cluster_types)], np.intp)


def evidence_words(
    curation: Curation, model: Model, pipeline: Pipeline, mentions: Sequence[Mention], codes: Ints
) -> list[tuple[str, ...]]:
    """Those that the classifier names, the strongest first, or else the trigger."""
    state = pipeline.states.get("classify")
    if state is None or not hasattr(pipeline.method("classify"), "explain"):
        return [(mention.trigger,) if mention.end else () for mention in mentions]
    direct = label_codes(curation, model)
    # A type's own label replaces that of a type which was merged into it.
    label_of = {
        code: label for column in (curation.heirs[direct], direct) for label, code in enumerate(column.tolist())
    }
    words: list[tuple[str, ...]] = [()] * len(mentions)
    if rows := [row for row, code in enumerate(codes.tolist()) if code and code in label_of]:
        classifier: Classifier = pipeline.method("classify")
        labels = np.array([label_of[codes[row]] for row in rows], np.intp)
        explained = classifier.explain(state, [mentions[row] for row in rows], labels, pipeline.services)
        for row, spans in zip(rows, explained, strict=True):
            words[row] = tuple(dict.fromkeys(mentions[row].text[start:end] for start, end in spans))
    return words
