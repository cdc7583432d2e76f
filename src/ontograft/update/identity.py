"""Tells what is new in some input from what the project has already."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ontograft._util.progress import counted
from ontograft.curation.snapshot import Snapshot
from ontograft.model.mention import Mention, content_id
from ontograft.stages.services import Services
from ontograft.store import mentions
from ontograft.store.spool import Spool
from ontograft.update.inputs import Inputs


class Difference(NamedTuple):
    """`replaced` has the rows of the stored mentions that the input supersedes."""

    pile: Spool
    labelled: list[Mention]
    replaced: list[int]


def difference(snapshot: Snapshot, inputs: Inputs, services: Services) -> Difference:
    if snapshot.is_new:
        return Difference(inputs.pile, inputs.labelled, [])
    pile, labelled, replaced = Spool(), [], []
    for shard in inputs.pile.shards():
        pile.extend(m for m, same in _compared(snapshot, services, inputs.pile.at(shard), False) if same is None)
    for mention, same in _compared(snapshot, services, inputs.labelled, True):
        # The same file again must not undo a label that the curator has corrected since.
        if same is None or mention.type not in _labels_so_far(snapshot, same.group):
            labelled.append(mention)
            replaced += [same.row] if same else []
    return Difference(pile, labelled, replaced)


def _compared(
    snapshot: Snapshot, services: Services, given: Sequence[Mention], labelled: bool
) -> Iterator[tuple[Mention, mentions.Stored | None]]:
    """Each mention, and the same one in the project. Files often number from 1, so a taken id gets a suffix."""

    def content(mention: Mention) -> tuple[object, ...]:
        return *mention.span, mention.document

    there = mentions.with_ids(snapshot.db, (mention.id for mention in given), labelled)
    clashing = np.array([m.id in there and content(there[m.id].mention) != content(m) for m in given], bool)
    own = [
        replace(m, id=f"{m.id}~{content_id(content(m))}") if clash else m
        for m, clash in zip(given, clashing, strict=True)
    ]
    there |= mentions.with_ids(snapshot.db, (own[row].id for row in np.flatnonzero(clashing)), labelled)
    if renamed := [own[row].id for row in np.flatnonzero(clashing) if own[row].id not in there]:
        sentence = f"{counted(len(renamed), 'mention')} had the id of another in the project, and got a suffix"
        services.note(f"{sentence}, as in {renamed[0]!r}.")
    return ((mention, there.get(mention.id)) for mention in own)


def _labels_so_far(snapshot: Snapshot, group: int) -> set[str | None]:
    curation, origin = snapshot.curation, snapshot.groups[group].origin
    return {origin, curation.tree.heir(origin), curation.ids[curation.types[group]]}
