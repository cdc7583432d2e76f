"""A row of the user's own table, packed so that it can travel with its mention and be handed back."""

from collections.abc import Mapping
from datetime import date, datetime, time
from typing import Any

from msgspec import msgpack

_TIMES: tuple[type[datetime | date | time], ...] = (datetime, date, time)


def pack_row(position: int, cells: Mapping[Any, Any]) -> bytes:
    """`position` is the row's place in its input."""
    return msgpack.encode((position, [(_text(name), _packable(cell)) for name, cell in cells.items()]))


def unpack_row(packed: bytes) -> tuple[int, dict[str, Any]]:
    position, cells = msgpack.decode(packed, ext_hook=lambda code, iso: _TIMES[code].fromisoformat(str(iso, "ascii")))
    return position, dict(cells)


def _packable(cell: Any) -> Any:
    """Numbers, times and lists keep their types. Anything else becomes text."""
    if cell is None or isinstance(cell, bool) or (isinstance(cell, int) and abs(cell) < 2**63):
        return cell
    if isinstance(cell, float):
        return float(cell) if cell == cell else None
    if isinstance(cell, list | tuple):
        return list(map(_packable, cell))
    if isinstance(cell, Mapping):
        return {_text(key): _packable(value) for key, value in cell.items()}
    for code, kind in enumerate(_TIMES):
        if isinstance(cell, kind):
            return msgpack.Ext(code, cell.isoformat().encode())
    return _text(cell)


def _text(value: object) -> str:
    return str(value).encode(errors="replace").decode()
