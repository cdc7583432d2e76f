"""What was hidden under each catch-all."""

from collections import Counter

from ontograft.curation.snapshot import Snapshot
from ontograft.views import Reopened


def reopened(snapshot: Snapshot) -> tuple[Reopened, ...]:
    """The catch-all with the most records first."""
    curation, by_catch_all = snapshot.curation, dict[str, Counter[str | None]]()
    for group, code in zip(snapshot.groups.records, curation.types.tolist(), strict=True):
        if group.reopened and group.size:
            by_catch_all.setdefault(group.reopened, Counter())[curation.ids[code]] += group.size
    return tuple(
        Reopened(id, snapshot.name(id), tuple((type_, n) for type_, n in counts.most_common() if type_), counts[None])
        for id, counts in sorted(by_catch_all.items(), key=lambda item: (-item[1].total(), item[0]))
    )
