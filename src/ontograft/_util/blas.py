"""Keeps numpy's matrix products to one thread."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock, _limit = Lock(), ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The stages' matrices are small. More threads gain little, and wait on each other when the machine is busy.

    The limit is the whole process's, so it lasts until the last thread that needs it has left.
    """
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_thread_pools(len(sys.modules)).limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


@cache
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is done again only after an import."""
    return ThreadpoolController()
