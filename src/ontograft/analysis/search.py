"""Finds mentions by whole words and phrases."""

import re
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ontograft.arrays import Bools, Ints
from ontograft.curation.excerpts import excerpts
from ontograft.curation.snapshot import Snapshot
from ontograft.errors import InputError
from ontograft.store import mentions, word_index
from ontograft.store.word_index import LETTER
from ontograft.views import Excerpt

LONGEST_QUERY = 500

_TERM = re.compile(r'["“”]([^"“”]+)["“”]|([^\s"“”]+)')


class Query:
    """A text matches if it has every word, and every phrase that is in quotation marks, in any case."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST_QUERY:
            raise InputError(f"The search is over the limit of {LONGEST_QUERY} characters.", "Use fewer words.")
        text = text.encode(errors="replace").decode()
        self._terms = [term for phrase, word in _TERM.findall(text) if (term := " ".join((phrase or word).split()))]
        self._patterns = [_pattern(term) for term in self._terms]

    def rows(self, snapshot: Snapshot, type_id: str | None) -> Ints:
        """Matching triggers first, then the words side by side. Without words, the pile's surest come first."""
        index, wanted = snapshot.index, _groups_below(snapshot, type_id)
        if not self._terms:
            positions = snapshot.positions(wanted)
            return index.row[positions[np.lexsort((-index.score[positions], snapshot.kinds[index.group[positions]]))]]
        whole = " ".join(self._terms)
        has_all = _holding(snapshot, self._terms)
        side_by_side = _holding(snapshot, [whole]) if len(self._terms) > 1 else has_all
        is_trigger = is_form = np.zeros(len(index.row), bool)
        if snapshot.noun == "mention":
            any_term = re.compile("|".join(pattern.pattern for pattern in self._patterns), re.IGNORECASE)
            is_trigger = np.array([bool(any_term.search(word)) for word in index.triggers], bool)[index.trigger]
            # A word also finds the triggers that are forms of it.
            key = whole.lower()
            is_form = np.array([group.key == key for group in snapshot.groups.records], bool)[index.group]
        positions = np.flatnonzero(has_all | is_form)
        positions = positions[np.isin(index.group[positions], wanted)]
        order = np.select([mask[positions] for mask in (has_all & is_trigger, is_form, side_by_side)], [0, 1, 2], 3)
        return index.row[positions[np.argsort(order, kind="stable")]]

    def excerpts(self, snapshot: Snapshot, rows: Ints) -> tuple[Excerpt, ...]:
        """With the hits as their highlights, and enough of the text to show the first."""
        stored = mentions.at(snapshot.db, rows)
        return tuple(map(self._marked, excerpts(snapshot, stored), (one.mention.text for one in stored)))

    def _marked(self, excerpt: Excerpt, text: str) -> Excerpt:
        hits = [hit for pattern in self._patterns for hit in pattern.finditer(text)]
        if not hits:
            return excerpt
        if not self._patterns[0].search(excerpt.before + excerpt.trigger + excerpt.after):
            nearby = text[max(0, hits[0].start() - 60) : hits[0].end() + 60]
            excerpt = replace(excerpt, after=f"{excerpt.after} [… {nearby} …]")
        return replace(excerpt, highlights=tuple(dict.fromkeys(hit.group() for hit in hits)))


def _holding(snapshot: Snapshot, terms: Sequence[str]) -> Bools:
    """For each mention, whether its text has every term. The index knows no signs, so "50%" is sought in the text."""
    db, patterns = snapshot.db, [_pattern(term) for term in terms]
    if word_index.exists(db) and all(map(_is_plain, terms)):
        texts = word_index.matching(db, terms)
    else:
        texts = np.array([id for id, text in word_index.candidates(db, terms) if all(p.search(text) for p in patterns)])
    return np.isin(word_index.text_ids(db, snapshot.index.row), texts)


def _is_plain(term: str) -> bool:
    return word_index.words(term) == term.casefold().split()


def _pattern(term: str) -> re.Pattern[str]:
    # Ignoring case in so large a set of letters would take 20 ms to compile.
    before = f"(?-i:(?<!{LETTER}))" if re.match(LETTER, term[0]) else ""
    after = f"(?-i:(?!{LETTER}))" if re.match(LETTER, term[-1]) else ""
    return re.compile(before + r"[\W_]+".join(map(re.escape, term.split())) + after, re.IGNORECASE)


def _groups_below(snapshot: Snapshot, id: str | None) -> Ints:
    if id is None:
        return np.arange(len(snapshot.groups))
    ids = snapshot.ontology.descend(id) if id in snapshot.ontology else [id]
    return np.flatnonzero(np.isin(snapshot.curation.group_codes, [snapshot.curation.codes[below] for below in ids]))
