"""An export that holds none of the user's sentences."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from ontograft._util.wording import runs, words
from ontograft.errors import InputError
from ontograft.formats import TREE_WRITERS
from ontograft.formats.reading import Notices
from ontograft.formats.writing import Export
from ontograft.model.ontology import EventType, Ontology

_ANNOTATED_TEXTS = ("textee", "label-studio")
_SENTENCE_END = re.compile(r"(?<=\w{3})[.!?]\s|[。！？]")
# Fewer shared words in a row, as in "Fire" or "of the", are chance.
_PHRASE_WORDS = 3
_LONG_PHRASE_WORDS = 7
_QUOTED_SHARE = 0.6

Phrase = tuple[str, ...]


def without_text(export: Export) -> None:
    export.text = False
    if export.format in _ANNOTATED_TEXTS:
        remedy = "Export jsonl or parquet, which keep each mention's id, place and type."
        cause = f"A {export.format} file is made of sentences, so it cannot be written with --no-text."
        raise InputError(cause, remedy)
    if export.format not in TREE_WRITERS:
        return
    tree = export.ontology
    # Examples may stand in any column, annotation or comment of the user's own file.
    source = tree.source
    has_more = source and source.content and (source.format != "table" or source.sheet)
    if not export.additions and (has_more or any(type_.extras for type_ in tree.values())):
        export.note("With --no-text the tree alone is written, without the other columns and statements of its file.")
    export.ontology = without_quotations(tree, (mention.text for mention, _ in export.mentions), export)


def without_quotations(tree: Ontology, sentences: Iterable[str], notices: Notices) -> Ontology:
    """Without the definitions and synonyms that quote a sentence, and without the other columns of the tree's file."""
    quoted = quoting({text for t in tree.values() for text in (t.definition, *t.synonyms) if text}, sentences)
    types = []
    for type_ in tree.values():
        if quoted.intersection([type_.definition, *type_.synonyms]):
            notices.note("A definition or synonym that quotes one of your sentences was left out.", type_.name)
        types.append(without_texts(replace(type_, extras=()), quoted))
    return Ontology(types, tree.prefixes, tree.source)


def without_texts(type_: EventType, texts: Collection[str]) -> EventType:
    return replace(
        type_,
        definition=None if type_.definition in texts else type_.definition,
        synonyms=tuple(synonym for synonym in type_.synonyms if synonym not in texts),
        extras=tuple((key, value) for key, value in type_.extras if str(value) not in texts),
    )


def quoting(texts: Iterable[str], sentences: Iterable[str]) -> set[str]:
    """The texts that quote one of the sentences, whatever its case and punctuation.

    A text quotes a sentence if the phrases that they share make up most of it, or if one of them is long.
    """
    texts_by_phrase: dict[Phrase, set[str]] = {}
    for text in texts:
        for phrase in _phrases(text):
            texts_by_phrase.setdefault(phrase, set()).add(text)
    quotations: set[str] = set()
    for passage in sentences if texts_by_phrase else ():
        # A record's text may hold several sentences.
        for sentence in {passage, *_SENTENCE_END.split(passage)}:
            phrases = _phrases(sentence)
            shared_starts: dict[str, list[int]] = {}
            for start, phrase in enumerate(phrases):
                for text in texts_by_phrase.get(phrase, ()):
                    shared_starts.setdefault(text, []).append(start)
            word_count = len(phrases) + _PHRASE_WORDS - 1
            quotations.update(text for text, starts in shared_starts.items() if _is_quotation(starts, word_count))
    return quotations


def _phrases(text: str) -> list[Phrase]:
    return runs(words(unicodedata.normalize("NFKC", text)), _PHRASE_WORDS)


def _is_quotation(starts: list[int], word_count: int) -> bool:
    """`starts` are the positions in a sentence at which a shared phrase begins."""
    shared_words = {start + offset for start in starts for offset in range(_PHRASE_WORDS)}
    steps = _LONG_PHRASE_WORDS - _PHRASE_WORDS
    has_long_phrase = any(last - first == steps for first, last in zip(starts, starts[steps:], strict=False))
    return has_long_phrase or len(shared_words) >= _QUOTED_SHARE * word_count
