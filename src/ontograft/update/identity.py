"""Tells which mentions or records of some input are new, unchanged, relabelled or edited."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from msgspec.structs import replace

from ontograft._util.progress import counted
from ontograft.curation.snapshot import Snapshot
from ontograft.model.mention import Mention, content_id
from ontograft.model.rows import pack_row, unpack_row
from ontograft.store import documents, mentions, rows
from ontograft.store.mentions import Stored
from ontograft.store.spool import Spool
from ontograft.update.documents import DocumentChanges
from ontograft.update.inputs import Inputs
from ontograft.update.matching import Item, Matcher, Pairs

_SUFFIX = re.compile(r"~[0-9a-f]{16}$")
_MADE_FROM_CONTENT = re.compile(r"[0-9a-f]{16}(-\d+)?")


@dataclass
class Difference:
    """What the input adds, and what it does to stored mentions, which go by their rows.

    A `relabelled` one comes again with another label. The text of a `superseded` one is gone from its document.
    An `amended` one keeps its text. `record_files` has the label of each record's file, by the record's id.
    """

    documents: DocumentChanges
    pile: Spool = field(default_factory=Spool)
    labelled: list[Mention] = field(default_factory=list)
    relabelled: list[int] = field(default_factory=list)
    superseded: list[int] = field(default_factory=list)
    amended: dict[int, Mention] = field(default_factory=dict)
    record_files: dict[str, str] = field(default_factory=dict)
    repeated: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def erases(self) -> bool:
        """Whether some of the user's words must leave the project."""
        return bool(self.superseded or self.relabelled) or any(mention.row for mention in self.amended.values())


def difference(snapshot: Snapshot, inputs: Inputs, changes: DocumentChanges, detected: Spool) -> Difference:
    """`detected` has the mentions that were found in the raw text."""
    if snapshot.is_new and all(given == name for given, name in changes.names.items()):
        pile, rest = sorted((inputs.pile, detected), key=len, reverse=True)
        pile.extend(rest)
        return Difference(changes, pile, inputs.labelled, record_files=inputs.record_files)
    return _Comparison(snapshot, inputs, changes).run(detected)


def given_id(id: str) -> str:
    """Without the suffix that an id gets when it is taken."""
    return _SUFFIX.sub("", id)


class _Comparison:
    """A given item's value is its mention and whether it is labelled. A stored item's is its `Stored`."""

    def __init__(self, snapshot: Snapshot, inputs: Inputs, changes: DocumentChanges) -> None:
        self.snapshot, self.inputs, self.changes = snapshot, inputs, changes
        self.of_records = inputs.unit == "record"
        self.result = Difference(changes, superseded=list(changes.superseded), amended=dict(changes.amended))
        self.result.repeated = changes.repeated
        self.paired = {*changes.superseded, *changes.kept}
        # The mentions to add, each with whether it is labelled and with its file.
        self.arriving: list[tuple[Mention, bool, str]] = []

    def run(self, detected: Spool) -> Difference:
        db, matcher, inputs = self.snapshot.db, Matcher(), self.inputs
        unpaired = {True: Spool(), False: Spool()}
        shards = chain([(inputs.labelled, True)], ((inputs.pile.at(shard), False) for shard in inputs.pile.shards()))
        for shard, labelled in shards:
            namesakes = mentions.with_given_ids(db, (given_id(mention.id) for mention in shard))
            whole = _unshortened(shard, namesakes)
            given = [self._given(self._in_its_document(mention), labelled, by_id=True) for mention in whole]
            pairs = matcher.same_by_name(given, self._stored(namesakes, by_id=True))
            self._take_same(pairs)
            unpaired[labelled].extend(item.value[0] for item in given if item not in pairs)

        candidates = mentions.of_texts(db, (mention.text for mention in chain(*unpaired.values())))
        candidates += mentions.with_given_ids(db, (given_id(mention.id) for mention in chain(*unpaired.values())))
        if self.of_records and any(unpaired.values()):
            # An edited record without an id has neither text nor id in common with its earlier version.
            files = {*inputs.record_files.values(), *self._files(candidates).values()}
            candidates += mentions.with_given_ids(db, map(given_id, documents.records_in(db, files)))
        texts, ids = {s.mention.text for s in candidates}, {given_id(s.mention.id) for s in candidates}
        given = []
        for labelled, spool in unpaired.items():
            for shard in map(spool.at, spool.shards()):
                is_new = [not (labelled or self.of_records or m.text in texts or given_id(m.id) in ids) for m in shard]
                self.result.pile.extend(m for m, new in zip(shard, is_new, strict=True) if new)
                given += [self._given(m, labelled) for m, new in zip(shard, is_new, strict=True) if not new]

        self._take_same(same := matcher.same_by_content(given, self._stored(candidates)))
        given = [item for item in given if item not in same]
        edits = matcher.edited(given, self._stored(candidates))
        for item in given:
            mention, labelled = item.value
            if (earlier := edits.get(item)) is not None:
                self.result.superseded.append(earlier.value.row)
                mention = mention if earlier.name is None else replace(mention, id=earlier.value.mention.id)
            self.arriving.append((mention, labelled, item.file))
        self._add_arriving(detected)
        return self.result

    def _in_its_document(self, mention: Mention) -> Mention:
        name = self.changes.names.get(mention.document or "", mention.document)
        return mention if name == mention.document else replace(mention, document=name)

    def _item(self, value: object, mention: Mention, labelled: bool, file: str, by_id: bool) -> Item:
        """A record may move between the pile and the labelled ones. A mention may be in both."""
        name: str | None = given_id(mention.id)
        if _MADE_FROM_CONTENT.fullmatch(name or "") and (self.of_records or not by_id):
            name = None
        scope = mention.document, labelled and not self.of_records
        content, label = (mention.span, scope), (labelled, mention.type)
        return Item(value, name, file, content, mention.date, mention.source, mention.text, label, scope=scope)

    def _given(self, mention: Mention, labelled: bool, by_id: bool = False) -> Item:
        return self._item((mention, labelled), mention, labelled, self.inputs.record_files.get(mention.id, ""), by_id)

    def _files(self, stored: Sequence[Stored]) -> dict[str, str]:
        return documents.record_files(self.snapshot.db, (one.mention.id for one in stored if self.of_records))

    def _stored(self, candidates: Sequence[Stored], by_id: bool = False) -> list[Item]:
        items, files = [], self._files(candidates)
        for row, stored in sorted({s.row: s for s in candidates if s.row not in self.paired}.items()):
            group, file = self.snapshot.groups[stored.group], files.get(stored.mention.id, "")
            label = group.origin if stored.labelled else group.reopened
            mention = replace(self.result.amended.get(row, stored.mention), type=label)
            items.append(self._item(stored, mention, stored.labelled, file, by_id))
        return items

    def _take_same(self, pairs: Pairs) -> None:
        cells = rows.at(self.snapshot.db, [old.value.row for old in pairs.values()]) if self.of_records else {}
        for new, old in pairs.items():
            (mention, labelled), stored = new.value, old.value
            self.paired.add(stored.row)
            earlier = self.result.amended.get(stored.row, stored.mention)
            row = _merged(cells.get(stored.row), mention.row)
            fields = {name: getattr(mention, name) or getattr(earlier, name) for name in ("date", "source")}
            if self._is_relabelled(mention, labelled, stored):
                self.result.relabelled.append(stored.row)
                relabelled = replace(mention, id=earlier.id, row=row or cells.get(stored.row), **fields)
                self.arriving.append((relabelled, labelled, new.file or old.file))
                continue
            self.result.repeated += 1
            offset = earlier.offset if mention.offset is None else mention.offset
            if (amended := replace(earlier, offset=offset, row=row, **fields)) != earlier:
                self.result.amended[stored.row] = amended
            if new.file and new.file != old.file:
                self.result.record_files[earlier.id] = new.file

    def _is_relabelled(self, mention: Mention, labelled: bool, stored: Stored) -> bool:
        curation, group = self.snapshot.curation, self.snapshot.groups[stored.group]
        if labelled and stored.labelled:
            # The same file again must not undo a label that the curator has corrected since.
            current = curation.ids[curation.types[stored.group]]
            return mention.type not in {group.origin, curation.tree.successor_in_use(group.origin), current}
        if stored.labelled:
            # A file without any code says nothing about codes.
            return bool(mention.type or self.inputs.labelled)
        return labelled or mention.type not in (None, group.reopened)

    def _add_arriving(self, detected: Spool) -> None:
        """Files often number from 1, so a taken id gets a suffix."""
        result, leaving = self.result, {*self.result.superseded, *self.result.relabelled}
        suffixed: list[str] = []
        used: set[tuple[bool, str]] = set()

        def with_free_ids(arriving: Sequence[tuple[Mention, bool, str]]) -> Iterator[Mention]:
            namesakes = mentions.with_given_ids(self.snapshot.db, (given_id(m.id) for m, _, _ in arriving))
            taken = {(s.labelled and not self.of_records, s.mention.id) for s in namesakes if s.row not in leaving}
            for mention, labelled, file in arriving:
                id = mention.id
                while (labelled and not self.of_records, id) in taken or (labelled, id) in used:
                    id = f"{given_id(id)}~{content_id((id, mention.span, mention.document, mention.date))}"
                used.add((labelled, id))
                if id != mention.id and not _MADE_FROM_CONTENT.fullmatch(mention.id):
                    suffixed.append(id)
                if file:
                    result.record_files[id] = file
                if labelled:
                    result.labelled.append(replace(mention, id=id))
                else:
                    yield replace(mention, id=id)

        result.pile.extend(with_free_ids(self.arriving))
        for shard in detected.shards():
            result.pile.extend(with_free_ids([(mention, False, "") for mention in detected.at(shard)]))
        if suffixed:
            sentence = f"{counted(len(suffixed), self.snapshot.noun)} had the id of another in the project"
            result.notes.append(f"{sentence}, and got a suffix, as in {suffixed[0]!r}.")


def _unshortened(given: Sequence[Mention], namesakes: Sequence[Stored]) -> Iterator[Mention]:
    """A mention from the project's own export gets its long text back, or it would pass for an edit."""
    stored = {(s.mention.id, cut.span): s.mention for s in namesakes if (cut := s.mention.shortened()) is not s.mention}
    for mention in given:
        old = stored.get((mention.id, mention.span))
        yield replace(mention, text=old.text, start=old.start, end=old.end, offset=old.offset) if old else mention


def _merged(stored: bytes | None, given: bytes | None) -> bytes | None:
    """A record's cells with the given ones in place, or None if none has changed. A missing column keeps its cell."""
    if given is None or stored is None:
        return given
    position, cells = unpack_row(stored)
    merged = cells | unpack_row(given)[1]
    return None if merged == cells else pack_row(position, merged)
