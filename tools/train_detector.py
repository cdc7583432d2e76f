"""Train the trigger head that ships with ontograft. Needs the `train` extra.

    python tools/train_detector.py triggers.jsonl

Each line has `text`, `triggers` as [start, end] character spans, and `split`. Only the `train` split is read.
"""

import json
import sys
from dataclasses import astuple
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
from torch.nn import functional

from ontograft._util.progress import track
from ontograft.detection import head
from ontograft.detection.words import Words, words_of
from ontograft.stages.services import Services

EPOCHS, SENTENCES_PER_STEP, RATE, DECAY, DROPOUT = 10, 32, 0.01, 0.05, 0.25
WORD_WIDTH, JOINED_WIDTH = 256, 96


def examples(records: list[dict], services: Services) -> tuple[Words, torch.Tensor]:
    texts = [record["text"] for record in records]
    words = words_of(texts, services.encoder.read(texts), services.dictionary)
    tags = np.full(len(words.sentence), head.OUTSIDE)
    for number, record in enumerate(records):
        for start, end in record["triggers"]:
            rows = np.flatnonzero(
                (words.sentence == number) & (words.offsets[:, 1] > start) & (words.offsets[:, 0] < end)
            )
            tags[rows[1:]], tags[rows[:1]] = head.LATER, head.FIRST
    return Words(*map(torch.from_numpy, astuple(words))), torch.from_numpy(tags)


def fresh_weights(words: Words) -> dict[str, torch.Tensor]:
    shapes = {name: (getattr(words, name).shape[1], WORD_WIDTH) for name in ("states", "entries", "marks")}
    shapes |= {"own": (WORD_WIDTH, JOINED_WIDTH), "tags": (JOINED_WIDTH, 3)}
    shapes |= dict.fromkeys(["before", "after"], (head.SHARED_WITH_NEIGHBOURS, JOINED_WIDTH))
    weights = {name: 0.1 * torch.randn(shape) for name, shape in shapes.items()}
    weights |= {
        "own_bias": torch.zeros(WORD_WIDTH),
        "joined_bias": torch.zeros(JOINED_WIDTH),
        "tag_bias": torch.zeros(3),
    }
    return {name: tensor.requires_grad_() for name, tensor in weights.items()}


def train(batches: list[tuple[Words, torch.Tensor]]) -> dict[str, torch.Tensor]:
    torch.manual_seed(0)
    weights = fresh_weights(batches[0][0])
    optimiser = torch.optim.AdamW(weights.values(), RATE, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=EPOCHS * len(batches))
    for _ in track(range(EPOCHS), "Training", unit="epochs"):
        for number in torch.randperm(len(batches)):
            words, tags = batches[number]
            loss = functional.cross_entropy(head.logits(weights, words, lambda x: functional.dropout(x, DROPOUT)), tags)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return weights


def main(path: Path) -> None:
    records = [record for record in map(json.loads, path.read_bytes().splitlines()) if record["split"] == "train"]
    np.random.default_rng(0).shuffle(records)
    services = Services()
    starts = track(range(0, len(records), SENTENCES_PER_STEP), "Encoding", unit="batches")
    weights = train([examples(records[first : first + SENTENCES_PER_STEP], services) for first in starts])
    safetensors.numpy.save_file(
        {name: tensor.detach().half().numpy() for name, tensor in weights.items()}, head.WEIGHTS
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
