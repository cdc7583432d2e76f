"""When each type's mentions came: by their dates where most have one, and else by batch."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal

import numpy as np

from ontograft.arrays import Bools, Ints
from ontograft.curation.snapshot import Snapshot
from ontograft.views import Trend

MOST_PERIODS = 36
# A type rises or falls if its share of the pile changes by this factor, and by this many standard errors.
CLEAR_FACTOR, CLEAR_ERRORS = 1.5, 2.0
# A date is taken for a mistake if it lies this far outside the middle 90% of them: in their spans, and in days.
OUTLIER_SPANS, OUTLIER_DAYS = 3, 365

# For days, weeks, months, quarters and years: a day's period as a number, and that number's label.
_UNITS: list[tuple[Callable[[date], int], Callable[[int], str]]] = [
    (date.toordinal, lambda number: date.fromordinal(number).isoformat()),
    (
        lambda day: (day.toordinal() - 1) // 7,
        lambda number: "{}-W{:02d}".format(*date.fromordinal(7 * number + 1).isocalendar()),
    ),
    (lambda day: 12 * day.year + day.month - 1, lambda number: f"{number // 12}-{number % 12 + 1:02d}"),
    (lambda day: 4 * day.year + (day.month - 1) // 3, lambda number: f"{number // 4}-Q{number % 4 + 1}"),
    (lambda day: day.year, str),
]


@dataclass(frozen=True)
class Trends:
    """`counts` has a row for each code and a column for each period. `undated` counts what is in no period."""

    periods: tuple[str, ...]
    counts: Ints
    undated: Ints
    firsts: list[str | None]

    @classmethod
    def of(cls, snapshot: Snapshot, positions: Ints, codes: Ints) -> "Trends":
        """`codes` are the types of the mentions at these positions."""
        days, batches = snapshot.index.day[positions], snapshot.facts.batches
        dated = bool(2 * np.count_nonzero(days) > len(days))
        count = len(snapshot.curation.ids)
        in_period = _plausible(days) if dated else np.ones(len(days), bool)
        undated = np.bincount(codes[~in_period], minlength=count)
        if dated:
            times, codes = days[in_period], codes[in_period]
            periods, columns = _calendar(times)
        else:
            times = snapshot.index.batch[positions]
            first = max(1, batches - MOST_PERIODS + 1)
            periods, columns = [f"batch {number}" for number in range(first, batches + 1)], (times - first).clip(0)
        counts = np.bincount(codes * len(periods) + columns, minlength=count * len(periods)).reshape(count, -1)
        earliest = np.full(count, date.max.toordinal(), times.dtype)
        np.minimum.at(earliest, codes, times)
        firsts = [
            None if not seen else date.fromordinal(time).isoformat() if dated else f"batch {time}"
            for time, seen in zip(earliest.tolist(), counts.sum(axis=1).tolist(), strict=True)
        ]
        return cls(tuple(periods), counts, undated, firsts)

    @cached_property
    def _totals(self) -> Ints:
        return np.asarray(self.counts.sum(axis=0))

    def trend(self, code: int) -> Trend:
        counts, first = self.counts[code], self.firsts[code]
        direction = _direction(counts, self._totals) if first else None
        return Trend(first, tuple(counts.tolist()), direction, int(self.undated[code]))


def _plausible(days: Ints) -> Bools:
    """Which mentions have a date that is not far from all the others, as a system's default of 1970 is."""
    dated = days[days > 0]
    low, high = np.quantile(dated, 0.05, method="higher"), np.quantile(dated, 0.95, method="lower")
    margin = max(OUTLIER_SPANS * abs(high - low), OUTLIER_DAYS)
    plausible: Bools = (days > 0) & (days >= min(low, high) - margin) & (days <= max(low, high) + margin)
    return plausible


def _calendar(days: Ints) -> tuple[list[str], Ints]:
    """The finest periods of which there are not too many, and each day's. The first takes in any earlier day."""
    lowest = int(days.min())
    present = np.flatnonzero(np.bincount(days - lowest))
    dates = [date.fromordinal(lowest + offset) for offset in present.tolist()]
    fitting = (unit for unit in _UNITS if unit[0](dates[-1]) - unit[0](dates[0]) < MOST_PERIODS)
    number, label = next(fitting, _UNITS[-1])
    last = number(dates[-1])
    first = max(number(dates[0]), last - MOST_PERIODS + 1)
    columns = np.zeros(present[-1] + 1, np.intp)
    columns[present] = [max(0, number(day) - first) for day in dates]
    return [label(period) for period in range(first, last + 1)], columns[days - lowest]


def _direction(counts: Ints, totals: Ints) -> Literal["rising", "steady", "falling"] | None:
    """Its share of the latest third of the periods that have mentions, against its share of the earlier ones."""
    filled = np.flatnonzero(totals)
    if len(filled) < 2:
        return None
    turn = filled[-max(1, round(len(filled) / 3))]
    before, after = counts[:turn].sum() / totals[:turn].sum(), counts[turn:].sum() / totals[turn:].sum()
    share = counts.sum() / totals.sum()
    error = (share * (1 - share) * (1 / totals[:turn].sum() + 1 / totals[turn:].sum())) ** 0.5
    if abs(after - before) <= CLEAR_ERRORS * error or max(before, after) < CLEAR_FACTOR * min(before, after):
        return "steady"
    return "rising" if after > before else "falling"
