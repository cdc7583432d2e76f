"""What some removed sentences said that no other does."""

import calendar
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from ontograft._util.wording import WORD, runs, words
from ontograft.curation.snapshot import Snapshot
from ontograft.formats.textless import quoting
from ontograft.model.mention import Mention
from ontograft.model.ontology import name_words

# A word is taken for a form of another if they start with this many of the same letters.
STEM_LETTERS = 5
PHRASE_WORDS = 3
# In a note, a run of so many words is a quotation if all but one of them carry meaning.
NOTE_QUOTATION_WORDS = 4
# A shorter number may be a year or a count, and a shorter name may be any word.
FEWEST_DIGITS, FEWEST_NAME_LETTERS = 5, 4
ELISION = "[…]"

_CALENDAR = {name.casefold() for name in (*calendar.month_name, *calendar.day_name)}
_WITHIN_SENTENCE = re.compile(r"(?<=[^\W_]|[,;(]) ?\b(?<![^\W_])([^\W\d_]{2,})")


class Vanished:
    """`unique_texts` and `words` are those of the removed `texts` that the project holds nowhere else."""

    def __init__(
        self, gone: Sequence[Mention], names: Sequence[str], remaining: Callable[[], Iterable[str]], snapshot: Snapshot
    ) -> None:
        self.remaining, self._language = remaining, snapshot.run.language
        self.texts = {mention.text for mention in gone}
        self.unique_texts = set(self.texts)
        self.words = {word for text in self.texts for word in words(text)}
        for text in remaining() if gone else ():
            self.words.difference_update(words(text))
            self.unique_texts.discard(text)
        self._phrases = {phrase for text in self.unique_texts for phrase in runs(words(text), PHRASE_WORDS)}
        self._stems = {word[:STEM_LETTERS] for m in gone for word in words(m.trigger or m.text) if word in self.words}
        self._tree_words = {word.casefold() for type_ in snapshot.trees[-1].values() for word in name_words(type_.name)}
        self._capitalised = {word for text in self.unique_texts for word in _capitalised(text)}
        long_names = sorted((name for name in names if len(name) >= FEWEST_NAME_LETTERS), key=len, reverse=True)
        self._names = re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, long_names)) or '(?!)'})(?![\w-])")

    def in_(self, text: str) -> bool:
        return any(word in self.words for word in words(text))

    def shapes(self, name: str) -> bool:
        """Whether a name is made from one of the triggers, or from a record's words."""
        return any(word.casefold()[:STEM_LETTERS] in self._stems for word in name_words(name))

    def quotations(self, texts: Iterable[str], are_notes: bool = False) -> set[str]:
        """The texts that quote a removed sentence, in words that the remaining ones cannot account for."""
        shared = {text: phrases for text in texts if (phrases := self._phrases & {*runs(words(text), PHRASE_WORDS)})}
        suspects = quoting(shared, self.unique_texts) | set(self._with_telling_run(shared) if are_notes else ())
        only_removed = {phrase for text in suspects for phrase in shared[text]}
        for text in self.remaining() if suspects else ():
            only_removed.difference_update(runs(words(text), PHRASE_WORDS))
        return {text for text in suspects if shared[text] & only_removed}

    def without_names(self, note: str) -> str:
        """Without the documents' names, nor the proper names, codes and rare words that only they had."""
        capitalised = self._capitalised | set(_capitalised(note))

        def elided(word: re.Match[str]) -> str:
            folded = word[0].casefold()
            if folded not in self.words or len(folded) < 2 or folded in _CALENDAR or folded in self._tree_words:
                return word[0]
            return ELISION if folded in capitalised or self._is_rare(folded) else word[0]

        return WORD.sub(elided, self._names.sub(ELISION, note))

    def _is_rare(self, word: str) -> bool:
        import simplemma
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        if not word.isalpha():
            return len(word) >= FEWEST_DIGITS
        return self._language in SUPPORTED_LANGUAGES and not simplemma.is_known(word, self._language)

    def _with_telling_run(self, notes: Iterable[str]) -> Iterator[str]:
        removed = {run for text in self.unique_texts for run in runs(words(text), NOTE_QUOTATION_WORDS)}
        for note in notes:
            if quoted := removed.intersection(runs(words(note), NOTE_QUOTATION_WORDS)):
                from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

                if any(sum(word in ENGLISH_STOP_WORDS for word in run) <= 1 for run in quoted):
                    yield note


def _capitalised(text: str) -> Iterator[str]:
    """The words that have a capital although they open no sentence."""
    return (word.casefold() for word in _WITHIN_SENTENCE.findall(text) if word[0].isupper() and not text.isupper())
