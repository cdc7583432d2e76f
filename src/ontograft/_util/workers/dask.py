"""The executor on a Dask cluster. Needs the `dask` extra."""

import atexit
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker
from threadpoolctl import threadpool_limits

from ontograft._util.progress import log
from ontograft._util.workers import Result, Tool, ahead
from ontograft.errors import InputError, OntograftError

SECONDS_TO_CONNECT = 5
# Midway there is work to lose, and workers that have died may be starting again.
SECONDS_WITHOUT_WORKERS = 60
_CLIENT_VERSION = version("ontograft")
_RESUME = "Run the command again: what was encoded so far is in the cache."
_SAME_VERSION = "Install the same ontograft[dask] on the scheduler and on every worker."

# By address, until the process ends. A client that the garbage collector closes can deadlock with one that starts.
_clients: dict[str, Any] = {}


class Cluster:
    """All goes through the scheduler: workers reach neither the client, nor each other, nor a model hub."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._sent: set[str] = set()
        remedy = "Give --scheduler the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        if not address.strip():
            raise InputError("The scheduler's address is empty.", remedy)
        try:
            self._client = _connected(address)
        except OSError as error:
            raise OntograftError("No Dask scheduler answers here.", remedy, address) from error
        except (ValueError, TypeError, OverflowError, RuntimeError) as error:
            raise InputError(f"This scheduler's address cannot be used ({error}).", remedy, address) from error
        with self._explained():
            threads = self._threads(SECONDS_TO_CONNECT)
            self._check_versions()
        log.info("Connected to %s, whose workers have %d threads.", address, threads)

    def map(self, work: Callable[..., Result], batches: Sequence[object], *tools: Tool) -> Iterator[Result]:
        with self._explained():
            names = [self._send(tool) for tool in tools]
            submitted = (self._client.submit(_encode, _Task(work, batch, names), pure=False) for batch in batches)
            for future in ahead(submitted, self._threads(SECONDS_WITHOUT_WORKERS)):
                yield self._result(future)

    def _send(self, tool: Tool) -> str:
        """The scheduler keeps a plugin, and gives it to every worker that joins or starts again."""
        name = f"ontograft-{tool.identity}"
        if name not in self._sent:
            try:
                self._client.register_plugin(_Holder(tool), name)
            except OSError:
                # A worker has died before it could answer.
                self._client.register_plugin(_Holder(tool), name)
            self._sent.add(name)
        return name

    def _result(self, future: Any) -> Any:
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=SECONDS_TO_CONNECT)
            self._threads(SECONDS_WITHOUT_WORKERS)

    def _threads(self, patience: float) -> int:
        deadline = time.monotonic() + patience
        while not (threads := sum(self._client.nthreads().values())):
            if time.monotonic() > deadline:
                remedy = f"Start some with `dask worker {self._address}`, and run the command again."
                raise OntograftError("The scheduler has no workers.", remedy, self._address)
            time.sleep(0.2)
        return int(threads)

    def _check_versions(self) -> None:
        for worker, installed in self._client.run(version, "ontograft", on_error="return").items():
            if isinstance(installed, PackageNotFoundError) or (
                isinstance(installed, str) and installed != _CLIENT_VERSION
            ):
                described = f"ontograft {installed}" if isinstance(installed, str) else "no ontograft"
                raise OntograftError(
                    f"This worker has {described}, and this machine has {_CLIENT_VERSION}.", _SAME_VERSION, worker
                )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            remedy = f"Give the workers more memory. {_RESUME}"
            raise OntograftError("Several workers died on the same batch.", remedy, self._address) from error
        except Exception as error:  # Dask has no base class for its errors.
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise OntograftError("The connection to the scheduler was lost.", _RESUME, self._address) from error
            if isinstance(error, ImportError) or "deserialization" in str(error):
                raise OntograftError("The cluster cannot load ontograft.", _SAME_VERSION, self._address) from error
            raise


def _connected(address: str) -> Any:
    if address not in _clients or _clients[address].status != "running":
        _clients[address] = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
        atexit.register(_clients[address].close)
    return _clients[address]


class _Holder(WorkerPlugin):
    def __init__(self, tool: Tool) -> None:
        self.tool = tool

    def setup(self, worker: object) -> None:
        # The worker's threads fill its cores already.
        threadpool_limits(1, user_api="blas")


class _Task:
    """Dask logs a failed task's arguments. It sees nothing of the text in this one."""

    def __init__(self, work: Callable[..., object], batch: object, tools: list[str]) -> None:
        self.work, self.batch, self.tools = work, batch, tools


def _encode(task: _Task) -> object:
    holders: dict[str, Any] = get_worker().plugins
    return task.work(task.batch, *(holders[name].tool for name in task.tools))
