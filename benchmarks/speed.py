"""Time ontograft and BERTopic on the same mentions, as whole processes, and print the ratios.

    python benchmarks/speed.py FOLDER [--environment DIR] [--rounds N]

FOLDER is a benchmark folder, of mentions or of records. BERTopic is installed into its own environment on first use.
Needs Linux or macOS.
"""

import argparse
import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
import venv
from importlib.resources import files
from pathlib import Path
from statistics import median

HERE = Path(__file__).parent
BERTOPIC = ["bertopic==0.17.4", "torch==2.13.0"]
WARM_UP_MENTIONS = 300


def measure(command: list, scratch: Path, cache: Path | None = None) -> tuple[float, float]:
    """Seconds and peak megabytes. Without `cache` a run has an empty one, and encodes every sentence itself."""
    environment = os.environ | {"ONTOGRAFT_CACHE": str(cache or tempfile.mkdtemp(dir=scratch))}
    with (scratch / "log").open("w") as log:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit((scratch / "log").read_text())
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def bertopic_python(environment: Path) -> Path:
    python = environment / "bin" / "python"
    if not python.exists():
        venv.create(environment, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *BERTOPIC], check=True)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--environment", type=Path, default=HERE.parent / ".venv-bertopic")
    parser.add_argument("--rounds", type=int, default=1)
    given = parser.parse_args()
    python = bertopic_python(given.environment)
    inputs = [given.folder / "labelled.jsonl", given.folder / "pool.jsonl"]
    new = len(json.loads((given.folder / "gold.json").read_text("utf-8"))["new"])
    known = len({json.loads(line)["type"] for line in inputs[0].read_bytes().splitlines()})
    unit = "trigger" if "start" in json.loads(inputs[0].read_bytes().partition(b"\n")[0]) else "record"

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)

        def both(labelled: Path, pool: Path) -> list[tuple[float, float]]:
            ontograft = [sys.executable, "-m", "ontograft", "expand", pool, "--labelled", labelled, "--unit", unit]
            ontograft += ["--ontology", given.folder / "ontology.tsv", "--all-new", "--new-types", new]
            ontograft += ["--out", scratch / "project", "--force"]
            bertopic = [python, HERE / "bertopic_run.py", known + new, labelled, pool]
            return [measure(command, scratch) for command in (ontograft, bertopic)]

        # The warm-up fetches the models and fills the compilers' caches. A checkout gets the bytecode that pip writes.
        compileall.compile_dir(str(files("ontograft")), quiet=1)
        for file in inputs:
            (scratch / file.name).write_bytes(b"".join(file.read_bytes().splitlines(True)[:WARM_UP_MENTIONS]))
        both(*(scratch / file.name for file in inputs))
        rounds = [both(*inputs) for _ in range(given.rounds)]

    ontograft, bertopic = ([median(values) for values in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True))
    for tool, (seconds, megabytes) in {"ontograft": ontograft, "BERTopic": bertopic}.items():
        print(f"{tool:10} {seconds:7.1f} s {megabytes:7.0f} MB")
    speed, memory = bertopic[0] / ontograft[0], ontograft[1] / bertopic[1]
    print(f"{speed:.1f} times BERTopic's speed, in {memory:.2f} of its peak memory")


if __name__ == "__main__":
    main()
