"""Finds the stored document that each given one is a version of."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from msgspec.structs import replace

from ontograft._util import cache
from ontograft._util.wording import overlap
from ontograft.curation.snapshot import Snapshot
from ontograft.model.document import Document
from ontograft.model.mention import Sentence
from ontograft.store import documents, mentions
from ontograft.store.mentions import Stored
from ontograft.update.alignment import Place, contradict, places_of
from ontograft.update.inputs import Inputs
from ontograft.update.matching import EDIT_OVERLAP, ROW_NUMBER, Item, Matcher, is_revision


class Versions:
    """`superseded` has the rows of annotated sentences that an edit has taken out of their document."""

    def __init__(self, snapshot: Snapshot, inputs: Inputs) -> None:
        self.db, self.inputs = snapshot.db, inputs
        self.stored = documents.read(self.db)
        self.given = dict(inputs.documents)
        self.raw: dict[str, list[Sentence]] = defaultdict(list)
        for sentence in dict.fromkeys(inputs.raw):
            self.raw[sentence.document].append(sentence)
        for name, sentences in self.raw.items():
            digest, first = cache.digest(" ".join(s.text for s in sentences).split()), sentences[0]
            self.given[name] = replace(self.given[name], digest=digest, date=first.date, source=first.source)
        # The stored document that a given one is a version of.
        self.old_names: dict[str, str] = {}
        # The mentions of stored documents that this input takes apart.
        self.separated: dict[str, list[Stored]] = {}
        self.superseded: list[int] = []
        self._separate()
        self._match_raw()
        self._match_annotated()

    def _earlier(self, name: str) -> Document:
        return self.stored[self.old_names[name]] if name in self.old_names else Document("")

    def _mentions_of(self, names: Iterable[str]) -> dict[str, list[Stored]]:
        """By document, and in their order there."""
        by_document: dict[str, list[Stored]] = defaultdict(list)
        wanted = set(names)
        for stored in sorted(mentions.of_documents(self.db, wanted), key=lambda s: (s.mention.offset or 0, s.row)):
            by_document[stored.mention.document or ""].append(stored)
        by_document.update((name, in_store) for name, in_store in self.separated.items() if name in wanted)
        return by_document

    def _separate(self) -> None:
        """Format 2 put documents of one name together. Each that comes again takes its own mentions out."""
        namesakes: dict[str, list[str]] = defaultdict(list)
        for name in self.raw:
            if (old := self.given[name].short_name) in self.stored and not self.stored[old].digest:
                namesakes[old].append(name)
        for old, in_store in self._mentions_of(namesakes).items():
            for name in namesakes[old] if contradict(places_of(in_store)) else ():
                places = {(sentence.offset, sentence.text) for sentence in self.raw[name]}
                taken = {s.row: s for s in in_store if (s.mention.offset, s.mention.text) in places}
                free_name = next((option for option in self.given[name].names() if option not in self.stored), None)
                if taken and free_name:
                    in_store = [stored for stored in in_store if stored.row not in taken]
                    self.separated |= {free_name: list(taken.values()), old: in_store}
                    self.old_names[name], self.stored[free_name] = free_name, Document(old)

    def _match_raw(self) -> None:
        # A document without a digest came as mentions or before format 3. Its name is all that is known of it.
        by_name_only = {d.given for d in self.stored.values() if not d.digest}
        given = []
        for name in (name for name in self.raw if name not in self.old_names):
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
                for name, in_store in self._mentions_of(candidates if given else ()).items():
                    candidates[name].text = " ".join(dict.fromkeys(one.mention.text for one in in_store))
            pairs |= step(given, stored)
        self.old_names.update((new.value, old.value) for new, old in pairs.items())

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
        in_store = self._mentions_of({old for name in places for old in known[name]})
        for name, given in places.items():
            document, texts = self.given[name], {text for _, text in given}
            name_is_weak = document.is_file or ROW_NUMBER.fullmatch(document.given)
            shared = {old: len(texts & {s.mention.text for s in in_store[old]}) for old in known[name]}
            for old in sorted(shared, key=lambda old: (-shared[old], self.stored[old].file != document.file)):
                earlier = places_of(in_store[old])
                if not contradict(given | earlier) and (shared[old] or not name_is_weak):
                    self.old_names[name] = old
                    break
                versions = " ".join(sorted(texts)), " ".join(sorted({text for _, text in earlier}))
                is_alike = overlap(*versions) >= EDIT_OVERLAP and (not name_is_weak or is_revision(*versions))
                if shared[old] == len(texts) or (is_alike and document.file and self.stored[old].file == document.file):
                    self.old_names[name] = old
                    if shared[old] < len(texts):
                        self.superseded += [s.row for s in in_store[old] if s.mention.text not in texts]
                    break


def _item(name: str, document: Document, text: str = "") -> Item:
    short_name = document.short_name if document.named else None
    content = document.digest or None
    return Item(name, short_name, document.file, content, document.date, document.source, text, None, document.is_file)
