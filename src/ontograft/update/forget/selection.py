"""What the names that are given to `forget` stand for. One that could mean two things is refused."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ontograft.curation.snapshot import Snapshot
from ontograft.errors import InputError
from ontograft.model.document import Document
from ontograft.store import documents, mentions
from ontograft.store.mentions import Stored
from ontograft.update.identity import given_id


def select(snapshot: Snapshot, stored: Mapping[str, Document], names: Sequence[str]) -> tuple[list[str], list[Stored]]:
    """The documents, and all the mentions to remove. A name is an id only if no document has it."""
    by_alias: dict[str, list[str]] = defaultdict(list)
    for name, document in stored.items():
        for alias in document.aliases().intersection(names):
            by_alias[alias].append(name)
    chosen, ids = [], []
    for name in dict.fromkeys(names):
        meant = [name] if name in stored else by_alias[name]
        if len(meant) > 1:
            raise _ambiguous(name, "documents", meant)
        chosen += meant
        ids += [] if meant else [name]
    single = [_by_id(snapshot, id) for id in ids]
    gone = mentions.of_documents(snapshot.db, chosen) + single
    # A sentence goes whole, with the mentions that were not named. Records with one text are separate events.
    if places := {_place(one) for one in single if one.mention.end}:
        gone += [one for one in mentions.of_texts(snapshot.db, {text for text, *_ in places}) if _place(one) in places]
    return list(dict.fromkeys(chosen)), list({one.row: one for one in gone}.values())


def _by_id(snapshot: Snapshot, name: str) -> Stored:
    """A record may be named with its file, as in june.csv#12."""
    namesakes = mentions.with_given_ids(snapshot.db, {name, name.rpartition("#")[2]}) if snapshot.of_records else []
    files = documents.record_files(snapshot.db, (one.mention.id for one in namesakes))
    names = {one.mention.id: Document(given_id(one.mention.id), files.get(one.mention.id, "")) for one in namesakes}
    meant = {id: document for id, document in names.items() if name in document.names()}
    if len(meant) > 1:
        choices = {id: _telling_name(id, meant) for id in meant}
        if choices.get(name) != name:
            raise _ambiguous(name, "records", choices.values())
    try:
        return snapshot.find_mentions(meant if len(meant) == 1 else [name])[0]
    except InputError:
        remedy = f"Give a document's name as `ontograft show DIR TYPE` prints it, or a {snapshot.noun}'s id."
        raise InputError(f"The project has no document or {snapshot.noun} {name!r}.", remedy) from None


def _telling_name(id: str, namesakes: Mapping[str, Document]) -> str:
    of_others = {name for other, document in namesakes.items() if other != id for name in document.names()}
    return next((name for name in namesakes[id].names() if name not in of_others), id)


def _ambiguous(name: str, plural: str, choices: Iterable[str]) -> InputError:
    return InputError(f"Several {plural} came as {name!r}.", f"Name those to forget: {', '.join(sorted(choices))}.")


def _place(stored: Stored) -> tuple[str, str | None, str | None, str | None]:
    return stored.mention.text, stored.mention.document, stored.mention.date, stored.mention.source
