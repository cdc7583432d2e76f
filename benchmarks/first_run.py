"""Times `ontograft demo` with nothing but the downloaded encoder at hand, against a later run.

python -m benchmarks.first_run [--rounds N]
"""

import argparse
import compileall
import os
import sys
import tempfile
from importlib.resources import files
from pathlib import Path
from statistics import median

from benchmarks.speed import measure
from ontograft.stages.services import Services


def first_and_later(unit: str) -> list[float]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["ONTOGRAFT_HOME"] = str(scratch / "resources")
        command = [sys.executable, "-m", "ontograft", "demo", "--unit", unit]
        return [measure(command, scratch, scratch / "cache")[0] for _ in range(2)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    # The encoder is downloaded, and a checkout gets the bytecode that pip writes.
    _ = Services().encoder
    compileall.compile_dir(str(files("ontograft")), quiet=1)
    for unit in ("trigger", "record"):
        first, later = map(median, zip(*(first_and_later(unit) for _ in range(rounds)), strict=True))
        print(f"{unit:8} first {first:5.1f} s, later {later:5.1f} s, ratio {first / later:.1f}")


if __name__ == "__main__":
    main()
