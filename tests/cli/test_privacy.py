"""A run tells nobody about itself, and what it prints cannot steer a terminal."""

import io
import os
import subprocess
import sys

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

import ontograft
from ontograft._util.files import resource_folder

WATCHED_RUN = """
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event, file=sys.stderr))
from ontograft.cli import main
try:
    main(sys.argv[1:])
finally:
    from huggingface_hub import constants
    print("onnxruntime" in sys.modules, constants.HF_HUB_DISABLE_TELEMETRY)
"""
ESCAPE = "\x1b]0;title\x07\x9b2J"


def test_a_warm_run_opens_no_socket_and_writes_only_its_own_files(project, tmp_path):
    """onnxruntime sends from native code, which the hook cannot see. It first queues its events under the home."""
    environment = {name: value for name, value in os.environ.items() if name in ("PATH", "PYTHONPATH", "SYSTEMROOT")}
    environment |= {"HF_HUB_CACHE": HF_HUB_CACHE, "ONTOGRAFT_HOME": str(resource_folder())}
    environment |= {"HOME": str(tmp_path), "TMPDIR": str(tmp_path), "ONTOGRAFT_CACHE": str(tmp_path / "cache")}
    command = [sys.executable, "-c", WATCHED_RUN, "demo", "--out", "p"]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
    assert run.stdout.endswith("True True\n")
    assert "socket." not in run.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "p"]


@pytest.mark.parametrize(
    "arguments",
    [
        ("convert", f"missing{ESCAPE}.csv", "--to", "json"),
        ("convert", "tree.csv", "--to", "brat"),
        ("convert", "tree.csv", "--to", "json", "--root", "None such"),
        ("convert", "tree.csv", f"extra{ESCAPE}.csv", "--to", "json"),
        ("convert", f"rows{ESCAPE}.csv", "--to", "jsonl", "--skip-bad"),
        ("diff", "other.csv", "tree.csv"),
    ],
)
def test_escapes_in_names_are_not_printed_raw(cli, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tree.csv").write_text(f"parent,child\nFault,Le{ESCAPE}ak\n", "utf-8")
    (tmp_path / "other.csv").write_text("parent,child\nFault,Stop\n")
    (tmp_path / f"rows{ESCAPE}.csv").write_text("text,trigger\nIt broke.,broke\nIt broke.,fell\n")
    result = cli(*arguments)
    shown = result.out if arguments[0] == "diff" else result.err
    assert "]0;title" in shown
    assert not set(shown) & set("\x1b\x07\x9b")


def test_a_file_is_made_printable_for_a_terminal_alone():
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    tree = [{"name": f"Le{ESCAPE}ak"}]
    ontograft.convert(tree, "tsv", terminal := Terminal())
    ontograft.convert(tree, "tsv", pipe := io.BytesIO())
    assert terminal.getvalue().decode() == pipe.getvalue().decode().replace(ESCAPE, r"\x1b]0;title\x07\x9b2J") != ""
    assert ESCAPE in pipe.getvalue().decode()
