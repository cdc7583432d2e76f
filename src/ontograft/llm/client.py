"""Asks many questions at once, and takes only the replies that are usable."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache, partial
from threading import Event
from typing import Any

from msgspec.structs import replace

from ontograft._util.cache import Cache, digest
from ontograft._util.progress import counted, log, track
from ontograft.llm import replies
from ontograft.llm.address import Address
from ontograft.llm.prompts import Decoding
from ontograft.llm.replies import Reply
from ontograft.llm.server import ROOM_FOR_REASONING, Messages, RateLimited, Server, Unanswered

OUTAGES_IN_A_ROW = 10
RETRY_LIMIT_FACTOR = 8
# In seconds. Limits are mostly counted by the minute.
RATE_LIMIT_PATIENCE, SHORTEST_PAUSE, LONGEST_PAUSE = 300.0, 1.0, 20.0
REMINDER = "\n\nAnswer in exactly the form that is asked for above, and add nothing."
DEFAULT_DECODING = Decoding()


class Client:
    def __init__(self, address: Address, note: Callable[[str], None]) -> None:
        self.name = address.public_name
        self._address = address
        self._note = note
        self._server = Server(address)
        self._cache = Cache("llm-replies")
        self._outages = 0
        self._limited_since: float | None = None
        self._always_reasons = False

    def check(self) -> None:
        """Stop now if the key is refused, rather than after long work."""
        self._server.check()

    def ask(
        self,
        purpose: str,
        prompts: Sequence[str],
        shape: type[Reply],
        valid: Callable[[int, Reply], bool] = lambda number, reply: True,
        *,
        system: str = "",
        decoding: Decoding = DEFAULT_DECODING,
    ) -> list[Reply | None]:
        """A reply to each prompt, or None where none was usable. The caller then falls back for that one.

        `shape` is `str` for plain text, or a `msgspec.Struct` for JSON, which the prompt should describe as well.
        `valid` gets the prompt's position and the reply. `purpose`, such as "naming", is shown to the user.
        """
        schema = replies.schema(shape)
        keys = [digest(self._address.model, system, p, schema, decoding.temperature).encode() for p in prompts]
        contents = self._cache.get(keys)
        numbers = {key: number for number, key in enumerate(keys)}

        def read(number: int, content: str) -> Reply | None:
            reply = replies.read(content, shape)
            return reply if reply is not None and valid(number, reply) else None

        def obtain(number: int) -> str:
            prompt = prompts[number]
            for _ in range(decoding.attempts):
                turns = [{"role": "system", "content": system}] * bool(system) + [{"role": "user", "content": prompt}]
                content = self._whole_reply(turns, schema, decoding, lambda line: read(number, line) is not None)
                if read(number, content) is not None:
                    return content
                prompt = prompts[number] + REMINDER
            raise Unanswered("not in the form asked for")

        def cached(number: int) -> Reply | None:
            return read(number, contents[keys[number]].decode()) if keys[number] in contents else None

        waiting = {key: partial(obtain, number) for key, number in numbers.items() if cached(number) is None}
        if waiting:
            plan = f"{counted(len(waiting), 'request')} to {self.name} at {self._address.host}"
            log.info("For %s: sending %s. Cached replies: %d.", purpose, plan, len(numbers) - len(waiting))
        reasons = self._fill(purpose, waiting, contents) if waiting else Counter()
        results = [cached(number) for number in range(len(prompts))]
        if failed := sum(result is None for result in results):
            listed = "; ".join(f"{reason.rstrip('.')}: {count}" for reason, count in reasons.most_common(3))
            self._note(f"For {purpose}, {failed:,} of {len(prompts):,} got no usable reply and fell back ({listed}).")
        return results

    def _whole_reply(
        self, turns: Messages, schema: dict[str, Any] | None, decoding: Decoding, is_usable: Callable[[str], bool]
    ) -> str:
        """A reply that is cut short is asked for again with a larger limit, and then with room for reasoning."""
        larger = RETRY_LIMIT_FACTOR * decoding.limit
        limit, with_room = decoding.limit, larger + ROOM_FOR_REASONING
        while True:
            limit = with_room if self._always_reasons else limit
            content, cut_short = self._server.complete(turns, schema, replace(decoding, limit=limit))
            answer = replies.after_reasoning(content)
            line, line_end, _ = answer.partition("\n")
            if decoding.one_line and line_end and (not cut_short or is_usable(line)):
                content, cut_short = line, False
            if not cut_short:
                self._always_reasons |= limit == with_room
                return content
            if limit == with_room or (limit == larger and schema and answer.startswith("{")):
                raise Unanswered("cut short")
            limit = larger if answer and limit < larger else with_room

    def _fill(
        self, purpose: str, waiting: Mapping[bytes, Callable[[], str]], contents: dict[bytes, bytes]
    ) -> Counter[str]:
        """Run the requests, and count why some failed. Each reply is stored as it arrives, so a rerun resumes."""
        server, stopped = self._server, Event()
        before = server.requests, server.tokens_in, server.tokens_out
        reasons: Counter[str] = Counter()
        self._outages = 0
        pool = ThreadPoolExecutor(self._address.concurrency)
        # The first request goes alone: it finds a bad key, and the form that the server takes.
        first, *rest = waiting
        try:
            for wave in ([first], rest):
                futures = {pool.submit(self._guarded, waiting[key], stopped): key for key in wave}
                for future in track(as_completed(futures), f"Asking {self.name}", len(futures), "replies"):
                    try:
                        key = futures[future]
                        contents[key] = future.result().encode()
                        self._cache.put([(key, contents[key])])
                    except Unanswered as error:
                        reasons[str(error)] += 1
        finally:
            stopped.set()
            pool.shutdown(wait=False, cancel_futures=True)
        used = (
            counted(server.requests - before[0], "request"),
            server.tokens_in - before[1],
            server.tokens_out - before[2],
        )
        log.info("For %s: %s used %d prompt tokens and %d completion tokens.", purpose, *used)
        return reasons

    def _guarded(self, request: Callable[[], str], stopped: Event) -> str:
        if stopped.is_set() or self._outages >= OUTAGES_IN_A_ROW:
            raise Unanswered("not sent, as the server kept failing")
        try:
            content = self._patiently(request, stopped)
        except Unanswered as error:
            self._outages = self._outages + 1 if error.outage else 0
            raise
        except Exception:
            stopped.set()
            raise
        self._outages = 0
        return content

    def _patiently(self, request: Callable[[], str], stopped: Event) -> str:
        """Wait out a rate limit, unless it has let no request through for long."""
        pause = SHORTEST_PAUSE
        while True:
            try:
                content = request()
            except RateLimited:
                if (since := self._limited_since) is None:
                    since = self._limited_since = time.monotonic()
                    _say_limited(self._address.host)
                if time.monotonic() - since > RATE_LIMIT_PATIENCE or stopped.wait(pause):
                    raise
                pause = min(2 * pause, LONGEST_PAUSE)
            else:
                self._limited_since = None
                return content


@cache
def _say_limited(host: str) -> None:
    log.info("%s limits the rate of requests, so they wait their turn.", host)
