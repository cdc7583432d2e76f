"""An export that holds none of the user's sentences."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from ontograft.errors import InputError
from ontograft.formats import TREE_WRITERS
from ontograft.formats.writing import Export
from ontograft.model.ontology import Ontology

_ANNOTATED_TEXTS = ("textee", "label-studio")
# A script without spaces counts a character as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
# A shorter text, such as "Fire", may stand in a definition without having been quoted.
_FEWEST_WORDS = 3


def without_text(export: Export) -> None:
    export.text = False
    if export.format in _ANNOTATED_TEXTS:
        remedy = "Export jsonl or parquet, which keep each mention's id, place and type."
        raise InputError(
            f"A {export.format} file is made of sentences, so it cannot be written with --no-text.", remedy
        )
    if export.format not in TREE_WRITERS:
        return
    tree = export.ontology
    # Examples may stand in any column, annotation or comment of the user's own file.
    if not export.additions and (any(t.extras for t in tree.values()) or (tree.source and tree.source.content)):
        export.note("With --no-text the tree alone is written, without the other columns and statements of its file.")
    texts = {text for type_ in tree.values() for text in (type_.definition, *type_.synonyms) if text}
    quoted = quoting(texts, (mention.text for mention, _ in export.mentions))
    types = []
    for type_ in tree.values():
        if quoted.intersection([type_.definition, *type_.synonyms]):
            export.note("A definition or synonym that quotes one of your sentences was left out.", type_.name)
        definition = None if type_.definition in quoted else type_.definition
        synonyms = tuple(synonym for synonym in type_.synonyms if synonym not in quoted)
        types.append(replace(type_, definition=definition, synonyms=synonyms, extras=()))
    export.ontology = Ontology(types, tree.prefixes, tree.source)


def quoting(texts: Iterable[str], sentences: Iterable[str]) -> set[str]:
    """The texts that hold one of the sentences, whatever its case and punctuation."""
    places: dict[tuple[str, ...], list[tuple[str, list[str], int]]] = {}
    for text in texts:
        words = _WORD.findall(text.casefold())
        for start in range(len(words) - _FEWEST_WORDS + 1):
            places.setdefault(tuple(words[start : start + _FEWEST_WORDS]), []).append((text, words, start))
    found = set()
    for sentence in sentences if places else ():
        own = _WORD.findall(sentence.casefold())
        for text, words, start in places.get(tuple(own[:_FEWEST_WORDS]), ()):
            if words[start : start + len(own)] == own:
                found.add(text)
    return found
