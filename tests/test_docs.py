import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

import ontograft
from ontograft.cli import app
from tools import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Each of these pages may use the files that the earlier ones made.
READING_ORDER = [
    "README.md",
    *(f"docs/{name}.md" for name in ("tutorial", "usage", "raw-text", "records", "review", "decisions")),
    *(f"docs/{name}.md" for name in ("monthly", "outputs", "releases", "safety")),
]
# These examples need files that the reader brings, or run until Ctrl+C.
NOT_RUN = {"ereignisse.jsonl", "scheme", "serve"}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def command_lines(block):
    """Each command's words, and the file that its output is sent to, if any."""
    for line in block.replace("\\\n", " ").splitlines():
        if words := shlex.split(line, comments=True):
            yield (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, None)


def without_figures(text):
    """Scores and counts vary a little between processors."""
    return {re.sub(r"\d+", "0", " ".join(line.split())) for line in text.splitlines() if line.strip("…")}


def test_the_examples_run_in_reading_order_and_print_what_is_shown(tmp_path, monkeypatch, cli, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    # The page would be served until Ctrl+C. tests/web drives it.
    monkeypatch.setattr("ontograft.web.serve", lambda folder, *_, **__: ontograft.load(folder))

    def run(words, target):
        if words[:2] == ["cp", "-r"]:
            shutil.copytree(ROOT / words[2], words[3])
        if words[0] != "ontograft" or NOT_RUN.intersection(words):
            return ""
        result = cli(*words[1:])
        assert result.code == 0, (words, result.err)
        if target:
            Path(target).write_text(result.out, "utf-8")
        return result.out

    for page in READING_ORDER:
        printed, variables = "", {"ontograft": ontograft}
        for language, block in blocks(ROOT / page):
            if language == "sh":
                printed = "".join(run(*line) for line in command_lines(block))
            elif language == "python":
                exec(block, variables)
                printed = capsys.readouterr().out
            elif language == "text":
                if block.startswith("$ "):
                    command, block = block[2:].split("\n", 1)
                    printed = run(shlex.split(command), None)
                assert without_figures(block) <= without_figures(printed), (page, printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_their_options_exist(page):
    for words, _ in (line for language, block in blocks(page) if language == "sh" for line in command_lines(block)):
        if words[0] == "ontograft":
            command = get_command(app).commands[words[1]]
            command = command.commands[words[3]] if words[1] == "edit" else command
            options = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
            assert {word for word in words if word.startswith("--")} <= options, words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_pages_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = (page.parent / file if file else page).read_text("utf-8", "replace")
        headings = re.findall(r"^#+ (.*)", target, re.MULTILINE)
        anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
        assert not anchor or anchor in anchors, (file, anchor)


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", PAGES[0].read_text("utf-8")))
    assert linked == {page.name for page in PAGES[1:]}


def test_the_architecture_names_files_that_exist():
    text = (ROOT / "docs" / "architecture.md").read_text("utf-8").partition("## Working on")[0]
    for path in re.findall(r"`([\w/]+(?:\.py|/))`", text):
        assert any((ROOT / "src" / "ontograft").rglob(path.rstrip("/"))), path


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "Run `make docs`."
