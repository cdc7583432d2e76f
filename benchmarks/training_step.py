"""Times one training step of HALTON and of ConceptE against the plain form, which runs all of BERT at every position.

    python benchmarks/training_step.py FOLDER

Both forms get the same batches, precision, losses and optimiser, and both group texts by length. The frozen blocks'
single pass over each text is no part of a step. FOLDER is a benchmark folder; its concepts.jsonl is used if present.
"""

import sys
import time
from copy import deepcopy
from pathlib import Path
from statistics import median

import numpy as np
import torch

from ontograft.encoders.passages import PARTS
from ontograft.formats.concept_file import read_concepts
from ontograft.nn.contrastive import Trainer
from ontograft.nn.corpus import TEXTS_PER_GROUP, Corpus
from ontograft.nn.device import device, mixed_precision, working_dtype
from ontograft.nn.parts import Task
from ontograft.stages._bert import passages
from ontograft.stages.recipes import configure
from ontograft.stages.registry import build
from ontograft.stages.services import Services
from ontograft.update.inputs import Reading, read_inputs

MENTIONS_A_SET = 1000
STEPS = 3


class PlainCorpus(Corpus):
    def __init__(self, bert, texts, parts):
        super().__init__(bert, texts, parts)
        self.texts = texts
        self.model = deepcopy(bert._frozen)
        self.model.encoder.layer.append(deepcopy(bert._last).requires_grad_(True).to(device()))

    def pool(self, block, rows):
        by_length, pooled = sorted(set(rows.tolist()), key=lambda row: len(self.texts[row].ids)), {}
        for first in range(0, len(by_length), TEXTS_PER_GROUP):
            group = by_length[first : first + TEXTS_PER_GROUP]
            ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(self.texts[row].ids) for row in group], True)
            with mixed_precision():
                states = self.model(ids.to(device()), (ids > 0).to(device())).last_hidden_state
            for row, text_states in zip(group, states.unbind(), strict=True):
                pooled[row] = torch.cat([text_states[list(part)].amax(dim=0) for part in self.texts[row].parts])
        return torch.stack([pooled[row] for row in rows.tolist()]).float()


def seconds_a_step(trainer, targets, weights):
    """The median after one step to warm up, and the first step's loss. The path margin is on, as in a late epoch."""
    optimizer = torch.optim.Adam(weights, trainer.settings.rate, fused=True)
    rng, times, losses = np.random.default_rng(0), [], []
    for _, (labelled, pool) in zip(range(1 + STEPS), trainer.task.batches(trainer.settings.batch, rng), strict=False):
        started = time.perf_counter()
        loss = trainer.loss(labelled, pool, targets, trainer.settings.epochs, rng)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        times.append(time.perf_counter() - started)
    return median(times[1:]), losses[0]


def main(folder):
    inputs = read_inputs(folder / "pool.jsonl", folder / "ontology.tsv", folder / "labelled.jsonl", Reading())
    labelled, pool = inputs.labelled[:MENTIONS_A_SET], inputs.pile.at(range(MENTIONS_A_SET))
    types, labels = np.unique([mention.type for mention in labelled], return_inverse=True)
    concepts = folder / "concepts.jsonl"
    services = Services(kept_concepts=read_concepts(concepts) if concepts.exists() else {})
    print(f"{device()}, {torch.get_num_threads()} threads, {working_dtype()}")
    for recipe in ("halton", "concepte"):
        settings = build("cluster", configure(recipe, {}).steps["cluster"])
        texts = passages([*labelled, *pool], settings.layout, services)
        shortened, plain = (
            Trainer(
                Task(kind(services.bert, texts, PARTS[settings.layout]), labels, 40, 0),
                1 - np.eye(len(types)),
                settings,
            )
            for kind in (Corpus, PlainCorpus)
        )
        targets = shortened.targets()
        fast, fast_loss = seconds_a_step(shortened, targets, shortened.network.parameters())
        weights = [*plain.network.parameters(), *plain.task.corpus.model.encoder.layer[-1].parameters()]
        slow, slow_loss = seconds_a_step(plain, targets, weights)
        print(f"{recipe}: {fast:.2f} s against {slow:.2f} s, {slow / fast:.1f} times as fast", end=" ")
        print(f"(first loss {fast_loss:.3f} against {slow_loss:.3f})")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
