"""Tells which documents of some input are new, unchanged, edited or copies, and gives each a name of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, count

from msgspec.structs import replace

from ontograft._util.cache import forgetting
from ontograft._util.progress import counted
from ontograft._util.wording import words
from ontograft.curation.snapshot import Snapshot
from ontograft.model.document import Document
from ontograft.model.mention import Mention, Sentence
from ontograft.store import documents
from ontograft.update.alignment import aligned
from ontograft.update.inputs import Inputs
from ontograft.update.matching import DISTINCTIVE_WORDS
from ontograft.update.versions import Versions


@dataclass
class DocumentChanges:
    """What the input does to the project's documents.

    `names` has the project's name for each of the input's. `saved` has the documents to write, or None to delete.
    Triggers are to be sought in `sentences`. `kept` has the stored mentions of raw documents that came again.
    """

    names: dict[str, str] = field(default_factory=dict)
    saved: dict[str, Document | None] = field(default_factory=dict)
    sentences: list[Sentence] = field(default_factory=list)
    amended: dict[int, Mention] = field(default_factory=dict)
    superseded: list[int] = field(default_factory=list)
    kept: set[int] = field(default_factory=set)
    repeated: int = 0
    notes: list[str] = field(default_factory=list)


def compare_documents(snapshot: Snapshot, inputs: Inputs) -> DocumentChanges:
    return _Comparison(snapshot, inputs).run() if inputs.documents else DocumentChanges()


class _Comparison(Versions):
    def __init__(self, snapshot: Snapshot, inputs: Inputs) -> None:
        super().__init__(snapshot, inputs)
        self.changes = DocumentChanges(superseded=self.superseded)
        # The name of each copy's original, and whether that is the project's name for it or the input's.
        self.originals: dict[str, tuple[str, bool]] = {}

    def run(self) -> DocumentChanges:
        changed = {name for name in self.raw if self._earlier(name).digest != self.given[name].digest}
        sentences = self._without_copies(changed)
        renamed = self._name()
        self._carry_over(sentences, changed, renamed)
        self._save(renamed)
        # The project keeps no sentence without a mention, so the cache has to know which are a document's.
        forgetting.tie({self.given[name].digest: [s.text for s in self.raw[name]] for name in changed})
        return self.changes

    def _without_copies(self, changed: set[str]) -> dict[str, list[Sentence]]:
        """The sentences of each changed document that no original holds."""
        if not changed:
            return {}
        from ontograft.detection.copies import without_copies

        originals = {name for name in self.raw if name in self.old_names and not self._earlier(name).original}
        whole = {(d.digest, d.date): name for name, d in self.stored.items() if d.digest and not d.original}
        for name in self.old_names.keys() & changed:
            whole.pop((self._earlier(name).digest, self._earlier(name).date), None)
        self.originals = {
            name: (original, True)
            for name in changed - originals
            if (original := whole.get((self.given[name].digest, self.given[name].date)))
            and len(words(" ".join(s.text for s in self.raw[name]))) >= DISTINCTIVE_WORDS
        }
        compared = (changed | originals) - self.originals.keys()
        kept, copies = without_copies(chain(*(text for name, text in self.raw.items() if name in compared)), originals)
        self.originals.update((name, (original, False)) for name, original in copies.items())
        if self.originals:
            copies_folded = counted(len(self.originals), "copied document")
            self.changes.notes.append(f"Folded into their originals: {copies_folded}.")
        by_document: dict[str, list[Sentence]] = {name: [] for name in self.raw if name in changed}
        for sentence in kept:
            if sentence.document in changed:
                by_document[sentence.document].append(sentence)
        for name in self.originals:
            self.given[name] = replace(self.given[name], shared=len(self.raw[name]) - len(by_document[name]))
        return by_document

    def _name(self) -> dict[str, str]:
        """Name the given documents, and return the new names of stored ones. A name that two came with is neither's."""
        new = {name: document for name, document in self.given.items() if name not in self.old_names}
        wanted = {alias for document in new.values() for alias in document.aliases()}
        short_names = {document.short_name for document in new.values()}
        rivals = {name: d for name, d in self.stored.items() if name in wanted or d.short_name in short_names}
        uses = Counter(alias for document in (*rivals.values(), *new.values()) for alias in document.aliases())
        taken, numbers = set(self.stored), defaultdict[str, Iterable[int]](lambda: count(1))

        def free_name(document: Document) -> str:
            numbered = (f"{document.given}~{number}" for number in numbers[document.given])
            options = chain((name for name in document.names() if uses[name] == 1), numbered)
            taken.add(name := next(name for name in options if name not in taken))
            return name

        renamed = {name: free_name(document) for name, document in rivals.items() if name in wanted}
        names = self.changes.names
        names.update((name, renamed.get(old, old)) for name, old in self.old_names.items())
        names.update((name, free_name(document)) for name, document in new.items())
        if qualified := [name for name, document in new.items() if names[name] != document.given]:
            example = " and ".join(map(repr, [*list(renamed.values())[:1], names[qualified[0]]]))
            sentence = f"{counted(len(qualified), 'document')} had the name of another, so names were lengthened"
            self.changes.notes.append(f"{sentence}, as in {example}.")
        return renamed

    def _carry_over(self, sentences: dict[str, list[Sentence]], changed: set[str], renamed: dict[str, str]) -> None:
        """A sentence that an edit leaves alone keeps its mentions, with their ids and what was decided on them."""
        changes, sizes = self.changes, documents.sizes(self.db) if self.old_names else {}
        redated = {name for name in self.raw if name in self.old_names and self._dated(name) != self._earlier(name)}
        in_store = self._mentions_of(
            {*renamed, *(self.old_names[name] for name in (changed | redated) & self.old_names.keys())}
        )
        for old, name in renamed.items():
            changes.amended.update((s.row, replace(s.mention, document=name)) for s in in_store[old])
        for name in self.raw:
            old, document = self.old_names.get(name, ""), self._dated(name)
            fields = {"document": changes.names[name], "date": document.date, "source": document.source}
            offsets, fresh = aligned(in_store[old], sentences.get(name, ()), bool(self._earlier(name).digest))
            if name in changed:
                changes.superseded += [stored.row for stored in in_store[old] if stored.row not in offsets]
                changes.repeated += len(offsets)
                changes.sentences += [replace(sentence, document=changes.names[name]) for sentence in fresh]
            else:
                offsets = {stored.row: stored.mention.offset for stored in in_store[old]}
                changes.repeated += sizes.get(old, 0)
            changes.kept.update(stored.row for stored in in_store[old] if not stored.labelled)
            for row, _, _, _, mention in in_store[old]:
                if row in offsets and (amended := replace(mention, offset=offsets[row], **fields)) != mention:
                    changes.amended[row] = amended

    def _dated(self, name: str) -> Document:
        """The stored version of a document, with any date and source that it has now."""
        new, old = self.given[name], self._earlier(name)
        return replace(old, date=new.date or old.date, source=new.source or old.source)

    def _save(self, renamed: dict[str, str]) -> None:
        names = self.changes.names
        after = {renamed.get(name, name): d for name, d in self.stored.items()}
        for name, document in self.given.items():
            earlier = self._dated(name)
            if name in self.raw and earlier.digest == document.digest:
                after[names[name]] = replace(earlier, file=document.file or earlier.file)
            elif name in self.raw or name not in self.old_names:
                after[names[name]] = replace(document, date=earlier.date, source=earlier.source)
        for name, document in after.items():
            if document.original in renamed:
                after[name] = replace(document, original=renamed[document.original])
        for name, (original, is_stored) in self.originals.items():
            original = renamed.get(original, original) if is_stored else names[original]
            after[names[name]] = replace(after[names[name]], original=original)
        self.changes.saved = dict.fromkeys(renamed) | {n: d for n, d in after.items() if d != self.stored.get(n)}
