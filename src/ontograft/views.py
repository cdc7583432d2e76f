"""What a project shows of itself, as plain data. The terminal, the page and the report all render these."""

from typing import Literal

from msgspec import Struct

from ontograft.actions import Action
from ontograft.model.recipe import Unit

Standing = Literal["given", "proposed", "deferred", "accepted", "retired", "rejected", "merged"]


class Excerpt(Struct, frozen=True):
    """A mention, cut at its trigger so that no reader needs offsets. `type` is its type's id today.

    A record's `trigger` is the phrase that speaks most for its type, if any, and `highlights` are all such phrases.
    """

    id: str
    before: str
    trigger: str
    after: str
    type: str | None
    score: float
    labelled: bool = False
    decided: bool = False
    document: str | None = None
    date: str | None = None
    source: str | None = None
    modality: str | None = None
    highlights: tuple[str, ...] = ()


class Trend(Struct, frozen=True):
    """`counts` has a number for each of `Overview.periods`. `first_seen` is a date, or else a batch.

    `undated` counts the mentions in no period: those without a date, or with one far from all others.
    """

    first_seen: str | None
    counts: tuple[int, ...]
    direction: Literal["rising", "steady", "falling"] | None
    undated: int = 0


class TypeRow(Struct, frozen=True):
    """`size` counts the type's own mentions in the pile, and `total` adds those of the types below it.

    `arrived` counts the mentions that came since the last review, and `fresh` says that the type itself did.
    `documents` and `sources` are 0 where no mention names one.
    """

    id: str
    name: str
    parent: str | None
    standing: Standing
    definition: str | None
    size: int
    total: int
    labelled: int
    triggers: tuple[tuple[str, int], ...]
    trend: Trend
    arrived: int = 0
    fresh: bool = False
    confidence: float | None = None
    weak: bool = False
    replaced_by: str | None = None
    documents: int = 0
    sources: int = 0


class Reopened(Struct, frozen=True):
    """Where the records of a catch-all are today: the types' ids with their counts, the largest first, and the rest."""

    id: str
    name: str
    types: tuple[tuple[str, int], ...]
    left: int


class Overview(Struct, frozen=True):
    """`types` is the tree, each type before its children. `set_aside` has what was rejected or merged away.

    `revision` grows with every change. `undo` and `redo` say what they would do, and are None if nothing.
    `reviewed` says that a review was ended, and nothing has been added since.
    """

    revision: int
    types: tuple[TypeRow, ...]
    set_aside: tuple[TypeRow, ...]
    periods: tuple[str, ...]
    mentions: int
    leftovers: int
    arrived: int
    conflicts: int
    undo: str | None
    redo: str | None
    notes: tuple[str, ...]
    unit: Unit = "trigger"
    reopened: tuple[Reopened, ...] = ()
    reviewed: bool = False


class Neighbour(Struct, frozen=True):
    id: str
    similarity: float
    examples: tuple[Excerpt, ...]


class Precision(Struct, frozen=True):
    """A spot check's result, with a 95% Wilson interval. Shares run from 0 to 1."""

    right: int
    asked: int
    share: float
    low: float
    high: float


class Agreement(Struct, frozen=True):
    """Two reviewers judged the same `shared` mentions. Cohen's `kappa` is None if all their verdicts are the same."""

    reviewers: tuple[str, str]
    shared: int
    agreed: int
    kappa: float | None


class Evidence(Struct, frozen=True):
    """`documents` and `sources` are 0 where no mention names one. `nearest` has known types, then proposals."""

    type: TypeRow
    documents: int
    sources: int
    typical: tuple[Excerpt, ...]
    borderline: tuple[Excerpt, ...]
    nearest: tuple[Neighbour, ...]
    likely_parents: tuple[tuple[str, float], ...]
    precision: Precision | None
    agreements: tuple[Agreement, ...] = ()


class Answer(Struct, frozen=True):
    label: str
    action: Action


class Question(Struct, frozen=True):
    """An item of the queue or the audit. It is about `types[0]`, and `stake` is how many mentions it may put right.

    `answers` are the likely ones, the likeliest first. Any other decision will do as well.
    """

    key: str
    kind: Literal["conflict", "disagreement", "proposal", "word", "record", "mixed", "twins", "unused", "label"]
    title: str
    reason: str
    types: tuple[str, ...]
    mentions: tuple[str, ...]
    answers: tuple[Answer, ...]
    stake: float


class Part(Struct, frozen=True):
    """Some of a type's mentions, which a split can take. The `suggested` parts go if none is chosen."""

    key: str
    label: str
    size: int
    examples: tuple[Excerpt, ...]
    suggested: bool


class Suggestion(Struct, frozen=True):
    """Mentions of one trigger that would move from one type, or from none, to another."""

    trigger: str
    size: int
    source: str | None
    target: str | None
    examples: tuple[Excerpt, ...]


class Decision(Struct, frozen=True):
    """A line of the log. `when` is in ISO 8601, in UTC. `kind` is an action's name, or add, master or forget."""

    number: int
    when: str
    who: str
    kind: str
    summary: str
    note: str
    undone: bool


class Outcome(Struct, frozen=True):
    """What an edit did. `moved` counts the mentions whose type changed, and `Follow` moves those of `would_move`.

    `labelled` counts the labelled ones among the moved. `effect` says in words which mentions, labels and types moved.
    """

    decision: Decision
    moved: int
    created: str | None
    would_move: tuple[Suggestion, ...]
    labelled: int = 0
    effect: str = ""


class Matches(Struct, frozen=True):
    """A page of a search's results, and how many there are in all."""

    total: int
    mentions: tuple[Excerpt, ...]


class Point(Struct, frozen=True):
    """A mention on the map. `x` and `y` run from 0 to 1."""

    x: float
    y: float
    mention: Excerpt


class Leftover(Struct, frozen=True):
    """`rejected` is the rejected or retired type that the mention belonged to, if any."""

    mention: Excerpt
    nearest: str | None
    rejected: str | None


class Addition(Struct, frozen=True):
    """What `add` did. `repeated` counts what the project had already, and `proposals` has the new ones' ids.

    `recognised` pairs each proposal that a newer master tree holds with its id there.
    """

    mentions: int
    labelled: int
    repeated: int
    proposals: tuple[str, ...]
    recognised: tuple[tuple[str, str], ...]
    conflicts: int


class Removal(Struct, frozen=True):
    """What `forget` did: the proposals that went or got other words, and how many log entries lost a quotation.

    `elsewhere` counts the sentences that stay because another document has them too. `copies` had been folded into the
    `documents`. The `undefined` types of the given tree lost a quotation. With `master_dropped` its file had one.
    """

    mentions: int
    withdrawn: tuple[str, ...]
    reworded: tuple[str, ...]
    scrubbed: int
    elsewhere: int
    documents: tuple[str, ...] = ()
    copies: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    undefined: tuple[str, ...] = ()
    master_dropped: bool = False
