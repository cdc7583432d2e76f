"""Maps a function over batches of text: on this machine's threads, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypeVar

Result = TypeVar("Result")
Item = TypeVar("Item")

# So many batches wait for each thread. Fewer would let it idle behind a slow one.
AHEAD = 4


class Tool(Protocol):
    """A model or the like. Its pickle holds all that it needs, and no user's text."""

    @property
    def identity(self) -> str:
        """The same for tools that give the same answers."""


class Executor(Protocol):
    def map(self, work: Callable[..., Result], batches: Sequence[object], *tools: Tool) -> Iterator[Result]:
        """`work(batch, *tools)` for each batch, in order. `work` is a pure function that can be imported."""


class Threads:
    """A thread for each core. onnxruntime and numpy let the others run while they work."""

    def map(self, work: Callable[..., Result], batches: Sequence[object], *tools: Tool) -> Iterator[Result]:
        if len(batches) < 2:
            yield from (work(batch, *tools) for batch in batches)
            return
        from joblib import cpu_count

        pool = ThreadPoolExecutor(threads := cpu_count())
        try:
            for future in ahead((pool.submit(work, batch, *tools) for batch in batches), threads):
                yield future.result()
        finally:
            pool.shutdown(cancel_futures=True)


def ahead(submitted: Iterable[Item], threads: int) -> Iterator[Item]:
    """Draw items a bounded number before they are handed on, so that work and results in flight stay few."""
    waiting: deque[Item] = deque()
    for item in submitted:
        waiting.append(item)
        if len(waiting) >= AHEAD * threads:
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()


def batched(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[first : first + size] for first in range(0, len(items), size)]
