"""A concept for each mention: from the user's file, or else from the LLM, or else from the dictionary."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ontograft._util.cache import digest
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.model.results import Concept

if TYPE_CHECKING:
    from ontograft.encoders.onnx import Encoder
    from ontograft.lexicon.dictionary import Dictionary
    from ontograft.llm.client import Client

# How the id starts where a type's name and definition are read as a mention.
TYPE_AS_MENTION = "type:"
FROM_FILE = "The concepts come from the concepts file."


@dataclass
class Concepts:
    """`kept` is saved with the project: a file's concepts by mention id, and the LLM's by the mention's content.

    `lexicon` is called only if the dictionary is needed.
    """

    kept: dict[str, Concept]
    ontology: Ontology | None
    llm: "Client | None"
    lexicon: Callable[[], tuple["Encoder", "Dictionary"]]
    note: Callable[[str], None]
    _looked_up: dict[str, Concept] = field(default_factory=dict)

    def of(self, mentions: Sequence[Mention]) -> list[Concept]:
        if from_file := any(mention.id in self.kept for mention in mentions):
            self.note(FROM_FILE)
        if missing := {_content(mention): mention for mention in mentions if self._at_hand(mention) is None}:
            whose = f" of {len(missing):,} mentions that the file lacks" if from_file else ""
            origin = f"the LLM {self.llm.name}" if self.llm else "the dictionary, since no LLM was named"
            self.note(f"The concepts{whose} come from {origin}.")
            if self.llm:
                self.kept.update(zip(missing, self._ask(self.llm, list(missing.values())), strict=True))
            else:
                self._looked_up.update(zip(missing, self._look_up(list(missing.values())), strict=True))
        return [self._at_hand(mention) or self._looked_up[_content(mention)] for mention in mentions]

    def _at_hand(self, mention: Mention) -> Concept | None:
        if mention.id in self.kept:
            return self.kept[mention.id]
        if mention.id.startswith(TYPE_AS_MENTION) and mention.start == 0:
            return Concept(mention.trigger, mention.text[mention.end :].removeprefix(": ") or mention.trigger)
        content = _content(mention)
        return self.kept.get(content) or self._looked_up.get(content)

    def _ask(self, llm: "Client", mentions: Sequence[Mention]) -> list[Concept]:
        from ontograft.lexicon.llm_concepts import ask

        answers = zip(ask(llm, mentions, self.ontology), mentions, strict=True)
        return [concept or Concept(mention.trigger, mention.trigger) for concept, mention in answers]

    def _look_up(self, mentions: Sequence[Mention]) -> list[Concept]:
        encoder, dictionary = self.lexicon()
        senses = dictionary.likeliest([mention.trigger for mention in mentions], encoder.triggers(mentions))
        lemmas = [dictionary.lemma(mention.trigger) or mention.trigger for mention in mentions]
        return [
            Concept(sense.words[0], sense.definition) if sense else Concept(lemma, lemma)
            for sense, lemma in zip(senses, lemmas, strict=True)
        ]


def _content(mention: Mention) -> str:
    return digest(mention.text, mention.start, mention.end)
