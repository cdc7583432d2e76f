"""Pretrained models that fill a blank."""

from collections.abc import Sequence

import torch

from ontograft._util.progress import track
from ontograft.arrays import State
from ontograft.nn import pretrained, tabs
from ontograft.nn.corpus import Corpus
from ontograft.nn.device import device, working_dtype

BEAMS, OUTPUT_TOKENS, RETURNED_BEAMS = 200, 5, 5
BLANK, AFTER_BLANK = "<extra_id_0>", "<extra_id_1>"


def mask_words(corpus: Corpus, clusterer: State, count: int) -> list[list[str]]:
    """For each cloze passage, the `count` likeliest words at its mask: by TABS's trained block, if there is one."""
    bert = corpus.bert
    block = tabs.trained(clusterer, corpus).block if tabs.is_trained(clusterer) else bert.last_block()
    model, _ = pretrained.load("AutoModelForMaskedLM", bert.name, download=False, revision=bert.revision)
    head = (model.cls if hasattr(model, "cls") else model.lm_head).to(device())
    words = [bert.tokenizer.decode([id]).strip() for id in range(model.config.vocab_size)]
    not_words = torch.tensor([not word.isalpha() for word in words], device=device())
    masks = corpus.pool_all(block)[:, bert.width :]
    best = torch.cat(
        [head(chunk).masked_fill(not_words, -torch.inf).topk(count).indices for chunk in torch.split(masks, 512)]
    )
    return [[words[id] for id in ids] for ids in best.tolist()]


def fill_blanks(name: str, texts: Sequence[tuple[str, str]]) -> list[str | None]:
    """What a T5 puts between each pair of texts: the best beam that closes the blank, or None if none does."""
    model, tokenizer = pretrained.load("AutoModelForSeq2SeqLM", name)
    model.to(device(), working_dtype())
    blank, closing = tokenizer.convert_tokens_to_ids([BLANK, AFTER_BLANK])

    def pieces(text: str) -> list[int]:
        """A sentinel that is spelt out in the text is left out."""
        ids = tokenizer(text, add_special_tokens=False).input_ids
        return [id for id in ids if id == tokenizer.unk_token_id or id not in tokenizer.all_special_ids]

    fillers: list[str | None] = []
    for before, after in track(texts, f"Naming with {name}", unit="types"):
        ids = torch.tensor([[*pieces(before), blank, *pieces(after), tokenizer.eos_token_id]], device=device())
        beams = model.generate(ids, num_beams=BEAMS, max_new_tokens=OUTPUT_TOKENS, num_return_sequences=RETURNED_BEAMS)
        closed = [beam[: beam.index(closing)] for beam in beams.tolist() if closing in beam]
        words = (tokenizer.decode(beam, skip_special_tokens=True).strip() for beam in closed)
        fillers.append(next((word for word in words if any(char.isalnum() for char in word)), None))
    return fillers
