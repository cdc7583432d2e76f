"""Finds mentions by whole words and phrases."""

import re
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ontograft.arrays import Ints
from ontograft.curation.snapshot import Snapshot
from ontograft.errors import InputError
from ontograft.store import mentions
from ontograft.views import Excerpt

LONGEST_QUERY = 500

_TERM = re.compile(r'["“”]([^"“”]+)["“”]|([^\s"“”]+)')
# A letter or digit of a script that has spaces between its words.
_LETTER = r"[^\W\u0e00-\u0eff\u3040-\u9fff]"


class Query:
    """A text matches if it has every word, and every phrase that is in quotation marks, in any case."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST_QUERY:
            raise InputError(f"The search is over the limit of {LONGEST_QUERY} characters.", "Use fewer words.")
        text = text.encode(errors="replace").decode()
        terms = [words for phrase, word in _TERM.findall(text) if (words := (phrase or word).split())]
        self.words = [word for term in terms for word in term]
        self._terms = [_pattern(term) for term in terms]
        self._whole = _pattern(self.words) if terms else None

    def rows(self, snapshot: Snapshot, type_id: str | None) -> Ints:
        """Matching triggers first, then the words side by side. Without words, the pile's surest come first."""
        index, wanted = snapshot.index, _groups_below(snapshot, type_id)
        if self._whole is None:
            positions = snapshot.positions(wanted)
            return index.row[positions[np.lexsort((-index.score[positions], snapshot.kinds[index.group[positions]]))]]
        # A word also finds the triggers that are forms of it.
        key, among = " ".join(self.words).lower(), set(wanted.tolist())
        forms = [group for group in among if snapshot.noun == "mention" and snapshot.groups[group].key == key]
        ranks = dict.fromkeys(index.row[snapshot.positions(forms)].tolist(), 1)
        for row, group, text, start, end in mentions.holding(snapshot.db, self.words):
            if group in among and all(term.search(text) for term in self._terms):
                if any(term.search(text[start:end]) for term in self._terms):
                    ranks[row] = 0
                else:
                    ranks.setdefault(row, 2 if self._whole.search(text) else 3)
        return np.array(sorted(ranks, key=lambda row: (ranks[row], row)), np.intp)

    def excerpts(self, snapshot: Snapshot, rows: Ints) -> tuple[Excerpt, ...]:
        """With the hits as their highlights, and enough of the text to show the first."""
        stored = mentions.at(snapshot.db, rows)
        return tuple(map(self._marked, snapshot.excerpts(stored), (one.mention.text for one in stored)))

    def _marked(self, excerpt: Excerpt, text: str) -> Excerpt:
        hits = [hit for term in self._terms for hit in term.finditer(text)]
        if not hits:
            return excerpt
        if not self._terms[0].search(excerpt.before + excerpt.trigger + excerpt.after):
            nearby = text[max(0, hits[0].start() - 60) : hits[0].end() + 60]
            excerpt = replace(excerpt, after=f"{excerpt.after} [… {nearby} …]")
        return replace(excerpt, highlights=tuple(dict.fromkeys(hit.group() for hit in hits)))


def _pattern(words: Sequence[str]) -> re.Pattern[str]:
    before = f"(?<!{_LETTER})" if re.match(_LETTER, words[0][0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, words[-1][-1]) else ""
    return re.compile(before + r"\s+".join(map(re.escape, words)) + after, re.IGNORECASE)


def _groups_below(snapshot: Snapshot, id: str | None) -> Ints:
    if id is None:
        return np.arange(len(snapshot.groups))
    ids = snapshot.ontology.descend(id) if id in snapshot.ontology else [id]
    return np.flatnonzero(np.isin(snapshot.curation.owners, [snapshot.curation.codes[below] for below in ids]))
