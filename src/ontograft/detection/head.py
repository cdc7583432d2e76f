"""The small network that tags each word as outside a trigger, its first word or a later one.

The weights in `head.safetensors` come from `tools/train_detector.py`, which runs `logits` on torch tensors. They were
trained on the triggers of MAVEN (Wang et al. 2020; MIT licence, © 2020 THU-KEG).
"""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from ontograft.arrays import Floats, Ints, State, softmax
from ontograft.detection.words import Words

WEIGHTS = Path(__file__).with_name("head.safetensors")
OUTSIDE, FIRST, LATER = range(3)
SHARED_WITH_NEIGHBOURS = 64
THRESHOLD = -0.4


def logits(weights: Mapping[str, Any], words: Words, dropout: Callable[[Any], Any] = lambda values: values) -> Any:
    hidden = dropout(words.states) @ weights["states"] + words.marks @ weights["marks"] + weights["own_bias"]
    hidden = dropout((hidden + (dropout(words.entries) @ weights["entries"])[words.entry]).clip(min=0))
    shared = hidden[:, :SHARED_WITH_NEIGHBOURS]
    joined = hidden @ weights["own"] + shared[words.before] @ weights["before"] + shared[words.after] @ weights["after"]
    return (joined + weights["joined_bias"]).clip(min=0) @ weights["tags"] + weights["tag_bias"]


def tag(words: Words) -> tuple[Floats, Floats]:
    """For each word, the log odds that it opens a trigger, and the chance that it continues one."""
    chances = softmax(logits(_weights(), words)).clip(1e-6, 1 - 1e-6)
    return np.log(chances[:, FIRST] / (1 - chances[:, FIRST])), chances[:, LATER]


def spans(words: Words, scores: Floats, continues: Floats) -> tuple[Ints, Ints]:
    """The rows of each trigger's first and last word."""
    firsts = np.flatnonzero(scores >= THRESHOLD)
    joins = (continues > 0.5) & (scores < THRESHOLD)
    lasts = firsts
    while ((grown := np.where(joins[words.after[lasts]], words.after[lasts], lasts)) != lasts).any():
        lasts = grown
    return firsts, lasts


@cache
def _weights() -> State:
    return {name: array.astype(np.float32) for name, array in safetensors.numpy.load_file(WEIGHTS).items()}
