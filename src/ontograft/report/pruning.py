"""The part of a tree that a reader gets where all of it would be too much."""

from collections.abc import Sequence

from ontograft.views import TypeRow

UNDECIDED = ("proposed", "deferred")
NEW = (*UNDECIDED, "accepted")


def by_interest(rows: Sequence[TypeRow]) -> list[TypeRow]:
    """New types first, and then those with the most mentions."""
    return sorted(rows, key=lambda row: (row.standing not in NEW, -row.size, -row.labelled))


def with_ancestors(rows: Sequence[TypeRow], wanted: Sequence[TypeRow], limit: int) -> list[TypeRow]:
    """At most `limit` rows, in the tree's order: the root, and the first wanted rows with the paths to them."""
    parents = {row.id: row.parent for row in rows}
    kept = {row.id for row in rows[:1]}
    for row in wanted:
        path: list[str] = []
        id: str | None = row.id
        while id is not None and id not in kept:
            path.append(id)
            id = parents[id]
        kept.update(path[::-1][: limit - len(kept)])
        if len(kept) == limit:
            break
    return [row for row in rows if row.id in kept]
