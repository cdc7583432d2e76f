"""Compare `ontograft serve` under 8 clients with `ontograft assign`, and time the answer to one sentence.

    python benchmarks/service.py PROJECT FILE [--batch N] [--singles N]

FILE has mentions or records as JSON lines. Both commands start with an empty cache, and neither's start-up is timed.
The clients run on the same machine.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlsplit

CLIENTS = 8
FIELDS = ("id", "text", "start", "end", "trigger")
ONTOGRAFT = [sys.executable, "-m", "ontograft"]


def with_empty_cache(scratch: Path) -> dict[str, str]:
    return os.environ | {"ONTOGRAFT_CACHE": tempfile.mkdtemp(dir=scratch), "ONTOGRAFT_TOKEN": ""}


def command_line(project: Path, inputs: list[dict], scratch: Path) -> tuple[list[dict], float]:
    (file := scratch / "inputs.jsonl").write_text("".join(json.dumps(row) + "\n" for row in inputs), "utf-8")
    start = time.perf_counter()
    output = subprocess.check_output([*ONTOGRAFT, "assign", project, file], env=with_empty_cache(scratch))
    return [json.loads(line) for line in output.splitlines()], time.perf_counter() - start


def post(address: str, inputs: list[dict]) -> tuple[list[dict], float]:
    start = time.perf_counter()
    with closing(HTTPConnection(address)) as connection:
        connection.request("POST", "/assign", json.dumps({"inputs": inputs}))
        reply = json.load(connection.getresponse())
    if "error" in reply:
        sys.exit(reply["error"])
    return reply["answers"], time.perf_counter() - start


def under_load(address: str, inputs: list[dict], batch: int) -> tuple[list[dict], float]:
    batches = [inputs[first : first + batch] for first in range(0, len(inputs), batch)]
    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        replies = list(clients.map(lambda some: post(address, some)[0], batches))
    return [answer for reply in replies for answer in reply], time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("--batch", type=int, default=100, help="inputs in each request of the 8 clients")
    parser.add_argument("--singles", type=int, default=300, help="requests with one sentence")
    given = parser.parse_args()
    rows = map(json.loads, given.file.read_bytes().splitlines())
    inputs = [{field: row[field] for field in FIELDS if field in row} for row in rows]
    # A client sends a sentence's mentions together.
    inputs.sort(key=lambda row: row["text"])
    singles = inputs[:: max(1, len(inputs) // given.singles)][: given.singles]

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        start_up = min(command_line(given.project, inputs[:1], scratch)[1] for _ in range(2))
        expected, seconds = command_line(given.project, inputs, scratch)
        rate = len(inputs) / (seconds - start_up)
        print(f"assign: {rate:,.0f} inputs a second, after {start_up:.1f} s of start-up")
        command = [*ONTOGRAFT, "serve", given.project, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=with_empty_cache(scratch)) as server:
            try:
                address = urlsplit(server.stdout.readline().strip()).netloc
                answers, seconds = under_load(address, inputs, given.batch)
                same = sum(answer == line for answer, line in zip(answers, expected, strict=True))
                print(f"serve, {given.batch} inputs a request: {len(inputs) / seconds / rate:.0%} of that rate")
                print(f"{same:,} of {len(expected):,} answers are the command line's")
                seconds = under_load(address, singles, 1)[1]
                print(f"serve, 1 input a request: {len(singles) / seconds / rate:.0%} of that rate")
                kinds = {"as given": singles}
                if "start" in inputs[0]:
                    kinds["as raw text"] = [{"text": row["text"]} for row in singles]
                for kind, sentences in kinds.items():
                    times = [1000 * post(address, [sentence])[1] for sentence in sentences]
                    slowest = quantiles(times, n=100, method="inclusive")[-1]
                    print(f"one sentence {kind}, one client: median {median(times):.0f} ms, 99% {slowest:.0f} ms")
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
