"""Tells which documents of some input are new, unchanged, edited or copies, and gives each a name of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, count

from msgspec.structs import replace

from ontograft._util import cache
from ontograft._util.progress import counted
from ontograft._util.wording import overlap, words
from ontograft.curation.snapshot import Snapshot
from ontograft.model.document import Document
from ontograft.model.mention import Mention, Sentence
from ontograft.store import documents, mentions
from ontograft.store.mentions import Stored
from ontograft.update.alignment import Place, aligned, contradict, places_of
from ontograft.update.inputs import Inputs
from ontograft.update.matching import DISTINCTIVE_WORDS, EDIT_OVERLAP, ROW_NUMBER, Item, Matcher, is_revision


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


class _Comparison:
    def __init__(self, snapshot: Snapshot, inputs: Inputs) -> None:
        self.db, self.inputs, self.changes = snapshot.db, inputs, DocumentChanges()
        self.stored = documents.read(self.db)
        self.given = dict(inputs.documents)
        self.raw: dict[str, list[Sentence]] = defaultdict(list)
        for sentence in dict.fromkeys(inputs.raw):
            self.raw[sentence.document].append(sentence)
        for name, sentences in self.raw.items():
            digest, first = cache.digest(" ".join(s.text for s in sentences).split()), sentences[0]
            self.given[name] = replace(self.given[name], digest=digest, date=first.date, source=first.source)
        # The stored document that a given one is a version of.
        self.homes: dict[str, str] = {}
        # The name of each copy's original, and whether that is the project's name for it or the input's.
        self.originals: dict[str, tuple[str, bool]] = {}
        # The mentions of stored documents that this input takes apart.
        self.separated: dict[str, list[Stored]] = {}

    def run(self) -> DocumentChanges:
        self._separate()
        self._match_raw()
        self._match_annotated()
        changed = {name for name in self.raw if self._earlier(name).digest != self.given[name].digest}
        sentences = self._without_copies(changed)
        renamed = self._name()
        self._carry_over(sentences, changed, renamed)
        self._save(renamed)
        # The project keeps no sentence without a mention, so the cache has to know which are a document's.
        cache.tie({self.given[name].digest: [s.text for s in self.raw[name]] for name in changed})
        return self.changes

    def _earlier(self, name: str) -> Document:
        return self.stored[self.homes[name]] if name in self.homes else Document("")

    def _mentions_of(self, names: Iterable[str]) -> dict[str, list[Stored]]:
        """By document, and in their order there."""
        by_document: dict[str, list[Stored]] = defaultdict(list)
        wanted = set(names)
        for stored in sorted(mentions.of_documents(self.db, wanted), key=lambda s: (s.mention.offset or 0, s.row)):
            by_document[stored.mention.document or ""].append(stored)
        by_document.update((name, held) for name, held in self.separated.items() if name in wanted)
        return by_document

    def _separate(self) -> None:
        """Format 2 put documents of one name together. Each that comes again takes its own mentions out."""
        namesakes: dict[str, list[str]] = defaultdict(list)
        for name in self.raw:
            if (old := self.given[name].short_name) in self.stored and not self.stored[old].digest:
                namesakes[old].append(name)
        for old, held in self._mentions_of(namesakes).items():
            for name in namesakes[old] if contradict(places_of(held)) else ():
                places = {(sentence.offset, sentence.text) for sentence in self.raw[name]}
                taken = {s.row: s for s in held if (s.mention.offset, s.mention.text) in places}
                home = next((option for option in self.given[name].names() if option not in self.stored), None)
                if taken and home:
                    held = [stored for stored in held if stored.row not in taken]
                    self.separated |= {home: list(taken.values()), old: held}
                    self.homes[name], self.stored[home] = home, Document(old)

    def _match_raw(self) -> None:
        # A document without a digest came as mentions or before format 3. Its name is all that is known of it.
        by_name_only = {d.given for d in self.stored.values() if not d.digest}
        given = []
        for name in (name for name in self.raw if name not in self.homes):
            document = self.given[name]
            document = replace(document, named=True) if document.given in by_name_only else document
            given.append(_item(name, document, " ".join(sentence.text for sentence in self.raw[name])))
        short_names = {alias: d.short_name for d in self.given.values() for alias in d.aliases()}
        stored = [
            _item(name, d if d.digest else Document(short_names.get(d.given, d.given)))
            for name, d in (self.stored.items() if given else ())
            if name not in self.separated
        ]
        matcher = Matcher()
        pairs = matcher.same_by_name(given, stored)
        for step in (matcher.same_by_content, matcher.edited):
            taken = set(pairs.values())
            given, stored = [item for item in given if item not in pairs], [s for s in stored if s not in taken]
            if step == matcher.edited:
                names, related = {item.name for item in given}, {item.file for item in (*given, *taken)}
                candidates = {item.value: item for item in stored if item.name in names or item.file in related}
                for name, held in self._mentions_of(candidates if given else ()).items():
                    candidates[name].text = " ".join(dict.fromkeys(one.mention.text for one in held))
            pairs |= step(given, stored)
        self.homes.update((new.value, old.value) for new, old in pairs.items())

    def _match_annotated(self) -> None:
        """Only some sentences of these are seen. They belong to a document of their name that they fit."""
        namesakes: dict[str, list[str]] = defaultdict(list)
        for name, document in self.stored.items():
            for alias in {name, document.short_name}:
                namesakes[alias].append(name)
        known = {name: namesakes[d.short_name] for name, d in self.given.items() if d.short_name in namesakes}
        places: dict[str, set[Place]] = defaultdict(set)
        for mention in chain(self.inputs.labelled, self.inputs.pile) if known.keys() - self.raw.keys() else ():
            if mention.document in known and mention.document not in self.raw:
                places[mention.document].add((mention.offset, mention.text))
        held = self._mentions_of({old for name in places for old in known[name]})
        for name, given in places.items():
            document, texts = self.given[name], {text for _, text in given}
            name_is_weak = document.is_file or ROW_NUMBER.fullmatch(document.given)
            shared = {old: len(texts & {s.mention.text for s in held[old]}) for old in known[name]}
            for old in sorted(shared, key=lambda old: (-shared[old], self.stored[old].file != document.file)):
                earlier = places_of(held[old])
                if not contradict(given | earlier) and (shared[old] or not name_is_weak):
                    self.homes[name] = old
                    break
                versions = " ".join(sorted(texts)), " ".join(sorted({text for _, text in earlier}))
                is_alike = overlap(*versions) >= EDIT_OVERLAP and (not name_is_weak or is_revision(*versions))
                if shared[old] == len(texts) or (is_alike and document.file and self.stored[old].file == document.file):
                    self.homes[name] = old
                    if shared[old] < len(texts):
                        self._supersede([s for s in held[old] if s.mention.text not in texts])
                    break

    def _without_copies(self, changed: set[str]) -> dict[str, list[Sentence]]:
        """The sentences of each changed document that no original holds."""
        if not changed:
            return {}
        from ontograft.detection.copies import without_copies

        originals = {name for name in self.raw if name in self.homes and not self._earlier(name).original}
        whole = {(d.digest, d.date): name for name, d in self.stored.items() if d.digest and not d.original}
        for name in self.homes.keys() & changed:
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
            self.changes.notes.append(
                f"Folded into their originals: {counted(len(self.originals), 'copied document')}."
            )
        by_document: dict[str, list[Sentence]] = {name: [] for name in self.raw if name in changed}
        for sentence in kept:
            if sentence.document in changed:
                by_document[sentence.document].append(sentence)
        for name in self.originals:
            self.given[name] = replace(self.given[name], shared=len(self.raw[name]) - len(by_document[name]))
        return by_document

    def _name(self) -> dict[str, str]:
        """Name the given documents, and return the new names of stored ones. A name that two came with is neither's."""
        new = {name: document for name, document in self.given.items() if name not in self.homes}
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
        names.update((name, renamed.get(home, home)) for name, home in self.homes.items())
        names.update((name, free_name(document)) for name, document in new.items())
        if qualified := [name for name, document in new.items() if names[name] != document.given]:
            example = " and ".join(map(repr, [*list(renamed.values())[:1], names[qualified[0]]]))
            sentence = f"{counted(len(qualified), 'document')} had the name of another, so names were lengthened"
            self.changes.notes.append(f"{sentence}, as in {example}.")
        return renamed

    def _carry_over(self, sentences: dict[str, list[Sentence]], changed: set[str], renamed: dict[str, str]) -> None:
        """A sentence that an edit leaves alone keeps its mentions, with their ids and what was decided on them."""
        changes, sizes = self.changes, documents.sizes(self.db) if self.homes else {}
        redated = {name for name in self.raw if name in self.homes and self._dated(name) != self._earlier(name)}
        held = self._mentions_of({*renamed, *(self.homes[name] for name in (changed | redated) & self.homes.keys())})
        for old, name in renamed.items():
            changes.amended.update((s.row, replace(s.mention, document=name)) for s in held[old])
        for name in self.raw:
            old, document = self.homes.get(name, ""), self._dated(name)
            fields = {"document": changes.names[name], "date": document.date, "source": document.source}
            offsets, fresh = aligned(held[old], sentences.get(name, ()), bool(self._earlier(name).digest))
            if name in changed:
                self._supersede([stored for stored in held[old] if stored.row not in offsets])
                changes.repeated += len(offsets)
                changes.sentences += [replace(sentence, document=changes.names[name]) for sentence in fresh]
            else:
                offsets = {stored.row: stored.mention.offset for stored in held[old]}
                changes.repeated += sizes.get(old, 0)
            changes.kept.update(stored.row for stored in held[old] if not stored.labelled)
            for row, _, _, _, mention in held[old]:
                if row in offsets and (amended := replace(mention, offset=offsets[row], **fields)) != mention:
                    changes.amended[row] = amended

    def _dated(self, name: str) -> Document:
        """The stored version of a document, with any date and source that it has now."""
        new, old = self.given[name], self._earlier(name)
        return replace(old, date=new.date or old.date, source=new.source or old.source)

    def _supersede(self, stored: list[Stored]) -> None:
        self.changes.superseded += [one.row for one in stored]

    def _save(self, renamed: dict[str, str]) -> None:
        names = self.changes.names
        after = {renamed.get(name, name): d for name, d in self.stored.items()}
        for name, document in self.given.items():
            earlier = self._dated(name)
            if name in self.raw and earlier.digest == document.digest:
                after[names[name]] = replace(earlier, file=document.file or earlier.file)
            elif name in self.raw or name not in self.homes:
                after[names[name]] = replace(document, date=earlier.date, source=earlier.source)
        for name, document in after.items():
            if document.original in renamed:
                after[name] = replace(document, original=renamed[document.original])
        for name, (original, is_stored) in self.originals.items():
            original = renamed.get(original, original) if is_stored else names[original]
            after[names[name]] = replace(after[names[name]], original=original)
        self.changes.saved = dict.fromkeys(renamed) | {n: d for n, d in after.items() if d != self.stored.get(n)}


def _item(name: str, document: Document, text: str = "") -> Item:
    short_name = document.short_name if document.named else None
    content = document.digest or None
    return Item(name, short_name, document.file, content, document.date, document.source, text, None, document.is_file)
