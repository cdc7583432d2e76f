"""Records that come from Python: lists, generators, and pandas or polars frames."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from ontograft.errors import InputError


class Frame(Protocol):
    """A pandas or polars data frame. Neither library is imported."""

    @property
    def columns(self) -> Any: ...


def numbered_records(source: Any, name: str) -> Iterator[tuple[str, Any]]:
    return ((f"{name}, record {number}", record) for number, record in enumerate(_records(source, name), 1))


def _records(source: Any, name: str) -> Iterable[Any]:
    if hasattr(source, "iter_rows"):
        rows: Iterable[Any] = source.iter_rows(named=True)
        return rows
    if hasattr(source, "itertuples"):
        # An index that has a name is a column that was set aside, such as the ids.
        frame = source.reset_index() if source.index.name and source.index.name not in source.columns else source
        cells = frame.astype(object).where(frame.notna(), None)
        return (dict(zip(frame.columns, row, strict=True)) for row in cells.itertuples(index=False, name=None))
    if isinstance(source, Iterable):
        return source
    raise InputError(f"A {type(source).__name__} cannot be read.", "Give a path, records or a data frame.", name)
