"""BERTScore as bert-score 0.3.13 computes it for English: no idf weights, and rescaled by its baseline."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from ontograft.errors import InputError, suggest
from ontograft.nn import pretrained
from ontograft.nn.device import device

# For each model, that library's layer and its F for unrelated sentences.
MODELS = {
    "FacebookAI/roberta-large": (17, 0.83122575),
    "FacebookAI/roberta-base": (10, 0.814463),
    "google-bert/bert-base-uncased": (9, 0.35219112),
}


class BertScore:
    def __init__(self, name: str) -> None:
        if name not in MODELS:
            raise InputError(f"BERTScore has no baseline for {name!r}.", suggest(name, MODELS))
        layer, self._baseline = MODELS[name]
        model, self._tokenizer = pretrained.load("AutoModel", name)
        del model.encoder.layer[layer:]
        self._model = model.to(device())

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The rescaled F of each candidate and reference."""
        states = {text: self._states(text) for text in {text for pair in pairs for text in pair}}
        return [(greedy_f(states[a], states[b]) - self._baseline) / (1 - self._baseline) for a, b in pairs]

    def _states(self, text: str) -> Tensor:
        # RoBERTa reads a first word like any other only if a space comes before it.
        ids = self._tokenizer(f" {text.strip()}", truncation=True, max_length=510).input_ids
        states: Tensor = self._model(torch.tensor([ids], device=device())).last_hidden_state[0]
        return states


def greedy_f(candidate: Tensor, reference: Tensor) -> float:
    """Each token takes its best cosine on the other side. The first and last token can be matched, but do not count."""
    if min(len(candidate), len(reference)) <= 2:
        return 0.0
    cosines = functional.normalize(candidate) @ functional.normalize(reference).T
    precision, recall = (cosines.amax(dim=side)[1:-1].mean() for side in (1, 0))
    return float(2 * precision * recall / (precision + recall))
