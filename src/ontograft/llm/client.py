"""Asks many questions at once, and takes only the replies that are usable."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from threading import Event
from typing import Any

from msgspec.structs import replace

from ontograft._util.cache import Cache, digest
from ontograft._util.progress import log, track
from ontograft.llm import replies
from ontograft.llm.address import Address
from ontograft.llm.prompts import Decoding
from ontograft.llm.replies import Reply
from ontograft.llm.server import Answer, Messages, Server, Unanswered

OUTAGES_IN_A_ROW = 10
LARGER_LIMIT = 8
REMINDER = "\n\nAnswer in exactly the form that is asked for above, and add nothing."
PLAIN = Decoding()


class Client:
    def __init__(self, address: Address, note: Callable[[str], None]) -> None:
        self.name = address.public_name
        self._address = address
        self._note = note
        self._server = Server(address)
        self._cache = Cache("llm-replies")
        self._outages = 0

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
        decoding: Decoding = PLAIN,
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
            prompt, settings = prompts[number], decoding
            for _ in range(decoding.attempts):
                turns = [{"role": "system", "content": system}] * bool(system) + [{"role": "user", "content": prompt}]
                answer = self._complete(turns, schema, settings)
                if answer.cut_short and settings is decoding:
                    settings = replace(decoding, limit=LARGER_LIMIT * decoding.limit)
                    answer = self._complete(turns, schema, settings)
                if answer.cut_short:
                    raise Unanswered("cut short")
                if read(number, answer.content) is not None:
                    return answer.content
                prompt = prompts[number] + REMINDER
            raise Unanswered("not in the form asked for")

        def cached(number: int) -> Reply | None:
            return read(number, contents[keys[number]].decode()) if keys[number] in contents else None

        waiting = {key: partial(obtain, number) for key, number in numbers.items() if cached(number) is None}
        if waiting:
            plan = f"{_requests(len(waiting))} to {self.name} at {self._address.host}"
            log.info("For %s: sending %s. Cached replies: %d.", purpose, plan, len(numbers) - len(waiting))
        reasons = self._fill(purpose, waiting, contents) if waiting else Counter()
        results = [cached(number) for number in range(len(prompts))]
        if failed := sum(result is None for result in results):
            listed = "; ".join(f"{reason.rstrip('.')}: {count}" for reason, count in reasons.most_common(3))
            self._note(f"For {purpose}, {failed:,} of {len(prompts):,} got no usable reply and fell back ({listed}).")
        return results

    def _complete(self, turns: Messages, schema: dict[str, Any] | None, decoding: Decoding) -> Answer:
        answer = self._server.complete(turns, schema, decoding)
        line, more, _ = replies.after_reasoning(answer.content).partition("\n")
        return Answer(line, cut_short=False) if decoding.one_line and more else answer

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
        used = _requests(server.requests - before[0]), server.tokens_in - before[1], server.tokens_out - before[2]
        log.info("For %s: %s used %d prompt tokens and %d completion tokens.", purpose, *used)
        return reasons

    def _guarded(self, request: Callable[[], str], stopped: Event) -> str:
        if stopped.is_set() or self._outages >= OUTAGES_IN_A_ROW:
            raise Unanswered("not sent, as the server kept failing")
        try:
            content = request()
        except Unanswered as error:
            self._outages = self._outages + 1 if error.outage else 0
            raise
        except Exception:
            stopped.set()
            raise
        self._outages = 0
        return content


def _requests(count: int) -> str:
    return f"{count:,} request{'s' * (count != 1)}"
