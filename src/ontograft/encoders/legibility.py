"""Refuses text that an encoder cannot read, which it would otherwise turn into vectors that mean nothing."""

import unicodedata
from collections.abc import Sequence

from tokenizers import Tokenizer

from ontograft.errors import InputError

SAMPLE = 400
# In English text, technical text too, a word takes well under this many pieces of an English vocabulary.
MOST_PIECES_A_WORD = 1.55
FEWEST_WORDS, FEWEST_DISTINCT_WORDS = 30, 15
# A sentence on its own, as a service gets it, may hold a few very long terms.
SPARE_PIECES = 15
MOST_UNREADABLE_SHARE = 0.05


def check_script(texts: Sequence[str]) -> None:
    """Refuse text that is not English by its letters alone, before any model is downloaded."""
    sample = _sample(texts)
    if len(foreign := list(filter(_other_script, sample))) > MOST_UNREADABLE_SHARE * len(sample):
        raise _not_english(foreign[0])


def check_legible(tokenizer: Tokenizer, texts: Sequence[str], english_only: bool) -> None:
    sample = _sample(texts)
    unreadable = [text for text in sample if _unknown(tokenizer, text)]
    if english_only and len(unreadable) <= MOST_UNREADABLE_SHARE * len(sample):
        # Names and numbers are split in any language, so only words in lower case count.
        words = [word for text in sample for word in text.split() if word.isalpha() and word.islower()]
        pieces = len(tokenizer.encode(" ".join(words), add_special_tokens=False)) - SPARE_PIECES * (len(sample) == 1)
        # A few long words that recur, as in text from a template, say nothing about the language.
        is_enough = len(words) >= FEWEST_WORDS and len(set(words)) >= FEWEST_DISTINCT_WORDS
        unreadable = sample if is_enough and pieces > MOST_PIECES_A_WORD * len(words) else []
    if len(unreadable) > MOST_UNREADABLE_SHARE * len(sample):
        if english_only:
            raise _not_english(unreadable[0])
        raise InputError(
            f"The encoder cannot read text such as {unreadable[0][:60]!r}.", "Give --encoder one that can."
        )


def _sample(texts: Sequence[str]) -> list[str]:
    distinct = sorted(set(texts))
    return [text[:1000] for text in distinct[:: 1 + len(distinct) // SAMPLE]]


def _not_english(text: str) -> InputError:
    cause = f"The encoder reads English, and text such as {text[:60]!r} is not."
    return InputError(cause, "Name the text's language with --language, as in --language de.")


def _unknown(tokenizer: Tokenizer, text: str) -> bool:
    pieces = tokenizer.encode(text, add_special_tokens=False)
    unknown = {tokenizer.token_to_id(name) for name in ("[UNK]", "<unk>")}
    lost = "".join(
        text[start:end] for id, (start, end) in zip(pieces.ids, pieces.offsets, strict=True) if id in unknown
    )
    return sum(map(str.isalpha, lost)) > sum(map(str.isalpha, text)) / 3


def _other_script(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    return sum(not (c.isascii() or "LATIN" in unicodedata.name(c, "")) for c in letters) > len(letters) / 2
