"""Looks triggers up: their base forms, their families and their senses."""

import re
from collections.abc import Sequence
from functools import lru_cache

import msgspec
import numpy as np

from ontograft.arrays import Floats, softmax, unit
from ontograft.encoders.onnx import Encoder
from ontograft.lexicon import index
from ontograft.lexicon.index import Sense
from ontograft.model.mention import Mention

__all__ = ["Dictionary", "Sense", "SenseWeights"]

# English inflection: an ending, and what may stand in its place in the base form.
_NOUN_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"))
_VERB_ENDINGS = (*_NOUN_ENDINGS, ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""))

_WORD_AFTER = re.compile(r" (\w+)")
_WORD_BEFORE = re.compile(r"\b(\w+) $")

# WordNet's tagged corpus uses a few verbs, such as "be" and "do", more often than this. They say little.
_LIGHT_VERB_USES = 1200
_SHORTEST_UNLISTED = 5
# The numbers of WordNet's files of natural events and processes, and of states.
_OCCURRENCE_FIELDS, _STATE_FIELD = (11, 22), 26
_REMEMBERED, _REMEMBERED_SENSES = 50_000, 4000


class SenseWeights(msgspec.Struct, frozen=True, kw_only=True):
    """A sense's log odds: from its frequency, its fit to the context, and being a noun where the trigger is a verb."""

    frequency_weight: float = 0.6
    context_weight: float = 12.0
    noun_penalty: float = 10.0


_USUAL_WEIGHTS = SenseWeights()


class Dictionary:
    """WordNet for English. In another language no word is listed, and there are only lemmas."""

    def __init__(self, encoder: Encoder, language: str = "en") -> None:
        identity = f"wordnet-{index.VERSION}-{encoder.fingerprint}-{language}"
        self._open(identity, language, *(index.of(encoder) if language == "en" else index.empty(encoder)))

    def __getstate__(self) -> tuple[str, str, bytes, Floats]:
        return self.identity, self.language, msgspec.msgpack.encode(self._index), self._vectors

    def __setstate__(self, state: tuple[str, str, bytes, Floats]) -> None:
        identity, language, packed, vectors = state
        self._open(identity, language, msgspec.msgpack.decode(packed, type=index.Index), vectors)

    def _open(self, identity: str, language: str, listed: index.Index, vectors: Floats) -> None:
        self.identity, self.language, self._index, self._vectors = identity, language, listed, vectors
        self.senses = listed.senses
        self.lemma = lru_cache(_REMEMBERED)(self._lemma if language == "en" else self._foreign_lemma)
        self.headword = lru_cache(_REMEMBERED)(self._headword)
        self._family = lru_cache(_REMEMBERED)(self._verb_behind)
        self._candidates = lru_cache(_REMEMBERED_SENSES)(self._senses_of)

    def _headword(self, mention: Mention) -> str:
        """The trigger's lemma, or the listed phrase that it forms with a word beside it, such as "heart attack"."""
        lemma = self.lemma(mention.trigger)
        following = _WORD_AFTER.match(mention.text, mention.end)
        if following and self.entry(phrase := f"{lemma} {following[1].lower()}"):
            return phrase
        preceding = _WORD_BEFORE.search(mention.text[max(0, mention.start - 30) : mention.start])
        if preceding and self.entry(phrase := f"{preceding[1].lower()} {lemma}") and self.uses(phrase, as_verb=False):
            return phrase
        return lemma

    def family(self, mention: Mention) -> str:
        """The headword, or the verb that it derives from: "withdrew" and "withdrawal" are one family."""
        return self._family(self.headword(mention))

    def family_of(self, word: str) -> str:
        return self._family(self.lemma(word))

    def entry(self, lemma: str) -> tuple[tuple[int, int], ...]:
        """A lemma's senses: each one's number, and how often WordNet's tagged corpus uses it."""
        return self._index.entries.get(lemma, ())

    def uses(self, lemma: str, as_verb: bool) -> int:
        """How common a lemma is as a verb, or as a noun for an event. 0 if it is no such word."""
        return sum(tagged + 1 for number, tagged in self.entry(lemma) if self.senses[number].is_verb == as_verb)

    def is_occurrence(self, lemma: str) -> bool:
        """True of a noun that mostly names a natural event or process, or the state that it leaves: "corrosion"."""
        nouns = [(self.senses[n].field, tagged + 1) for n, tagged in self.entry(lemma) if not self.senses[n].is_verb]
        occurring = sum(uses for field, uses in nouns if field in _OCCURRENCE_FIELDS)
        states = sum(uses for field, uses in nouns if field == _STATE_FIELD)
        return occurring > 0 and 2 * (occurring + states) >= self.uses(lemma, as_verb=False)

    def says_something(self, family: str) -> bool:
        """False for a light verb, and for a short English word that names no event."""
        if self.entry(family):
            return self.uses(family.split()[0], as_verb=True) < _LIGHT_VERB_USES
        return len(family) >= _SHORTEST_UNLISTED or not family.isascii() or self.language != "en"

    def vectors(self, numbers: Sequence[int]) -> Floats:
        """The senses' unit vectors."""
        return np.asarray(self._vectors[list(numbers)], np.float32)

    def meaning(self, lemma: str) -> Floats:
        """A unit vector for a lemma out of context, or zeros for an unlisted one."""
        entry = self.entry(lemma)
        return unit(np.sqrt([tagged + 1 for _, tagged in entry]) @ self.vectors([number for number, _ in entry]))

    def weigh(
        self, lemma: str, triggers: Sequence[str], states: Floats, by: SenseWeights = _USUAL_WEIGHTS
    ) -> tuple[list[int], Floats]:
        """A lemma's senses, and how likely each is for each of its triggers, with states from `Encoder.triggers`."""
        if not self.entry(lemma):
            return [], np.empty((len(states), 0), np.float32)
        numbers, vectors, frequencies, is_noun = self._candidates(lemma)
        # An inflection other than -s shows a verb.
        verbal = np.array([[not trigger.endswith("s") and trigger.lower() not in lemma] for trigger in triggers])
        odds = by.frequency_weight * frequencies + by.context_weight * states @ vectors.T
        return list(numbers), softmax(odds - verbal * (by.noun_penalty * is_noun))

    def blend(self, lemma: str, triggers: Sequence[str], states: Floats, by: SenseWeights) -> Floats:
        """For each trigger of a listed lemma, the mean of the senses' vectors as `weigh` weighs them."""
        return self.weigh(lemma, triggers, states, by)[1] @ self._candidates(lemma)[1]

    def likeliest(self, triggers: Sequence[str], states: Floats) -> list[Sense | None]:
        """Each trigger's sense in its context, or None for an unlisted word."""
        senses: list[Sense | None] = []
        for trigger, state in zip(triggers, states, strict=True):
            numbers, weights = self.weigh(self.lemma(trigger), [trigger], state[None])
            senses.append(self.senses[numbers[weights.argmax()]] if numbers else None)
        return senses

    def lineage(self, sense: Sense | None) -> list[Sense]:
        """A sense and the broader ones above it. A noun is read as its verb, since nouns soon rise to "act"."""
        if sense and not sense.is_verb:
            sense = self.senses[sense.derived[0][1]] if sense.derived else None
        senses: list[Sense] = []
        while sense and sense not in senses:
            senses.append(sense)
            sense = None if sense.broader is None else self.senses[sense.broader]
        return senses

    def irregular_participle(self, verb: str) -> str | None:
        """The verb's form in -ing, where the dictionary lists it as irregular."""
        forms = (f"{verb}{verb[-1]}ing", f"{verb}king", f"{verb[:-2]}ying", f"{verb}ing")
        return next((form for form in forms if verb in self._index.irregular_verbs.get(form, ())), None)

    def _senses_of(self, lemma: str) -> tuple[tuple[int, ...], Floats, Floats, Floats]:
        """Each sense's number, vector and log frequency, and 1 if it is a noun."""
        numbers, tagged = zip(*self.entry(lemma), strict=True)
        is_noun = np.array([not self.senses[number].is_verb for number in numbers], np.float32)
        return numbers, self.vectors(numbers), np.log1p(tagged, dtype=np.float32), is_noun

    def _lemma(self, trigger: str) -> str:
        """The base form. For an unlisted phrase its longest listed word, as particles and light verbs are short."""
        plain = " ".join(trigger.lower().split())
        words = re.findall(r"\w+", plain) or [plain]
        bases = [self._base(word) for word in words]
        for phrase in (self._base(plain), " ".join([bases[0], *words[1:]]), " ".join([*words[:-1], bases[-1]])):
            if self.entry(phrase):
                return phrase
        return max(filter(self.entry, bases), key=len, default=plain)

    def _foreign_lemma(self, trigger: str) -> str:
        import simplemma
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        words = trigger.split()
        if len(words) == 1 and self.language in SUPPORTED_LANGUAGES:
            return simplemma.lemmatize(words[0], self.language)
        return " ".join(words).lower()

    def _base(self, word: str) -> str:
        for as_verb, irregular, endings in (
            (True, self._index.irregular_verbs, _VERB_ENDINGS),
            (False, self._index.irregular_nouns, _NOUN_ENDINGS),
        ):
            cut = [word[: -len(end)] + new for end, new in endings if word.endswith(end) and len(word) > len(end) + 1]
            if word.endswith(("ed", "ing")):
                # "Fined" is from "fine", because "fin" would have doubled its n.
                cut = [form for form in cut if not (self._doubles(form) and self.uses(f"{form}e", as_verb))]
            base = max([word, *irregular.get(word, ()), *cut], key=lambda form: self.uses(form, as_verb))
            if self.uses(base, as_verb):
                return base
        return word

    def _doubles(self, verb: str) -> bool:
        return self.irregular_participle(verb) == f"{verb}{verb[-1]}ing"

    def _verb_behind(self, lemma: str) -> str:
        if self.uses(lemma, as_verb=True):
            return lemma
        links = (link for number, _ in self.entry(lemma) for link in self.senses[number].derived)
        return next((verb for word, _, verb in links if word == lemma and verb[:3] == lemma[:3]), lemma)
