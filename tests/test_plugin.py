"""The example of docs/extending.md, as it is printed there."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import ontograft
from ontograft.stages import registry

PAGE = (Path(__file__).parents[1] / "docs" / "extending.md").read_text("utf-8")
CODE, DECLARATION = (re.search(f"```{kind}\n(.*?)```", PAGE, re.DOTALL)[1] for kind in ("python", "toml"))


def test_a_registered_method_grows_a_project_that_assigns(example, tmp_path, monkeypatch):
    monkeypatch.setitem(registry._registered, "cluster", {})
    names = {"__name__": __name__}
    exec(CODE, names)
    project = names["project"]
    assert project.run.recipe.steps["cluster"].settings == {"cut": 2.0}
    assert len(project.proposals) > 1
    project.save(tmp_path / "project")
    assigned = ontograft.load(tmp_path / "project").assign(example.pile)
    assert {a.id: a.type for a in assigned} == {a.id: a.type for a in project.assignments}


def test_an_installed_method_is_found_by_the_command_line(example, tmp_path):
    (tmp_path / "my_methods.py").write_text(CODE.partition("ontograft.register")[0])
    ((group, points),) = tomllib.loads(DECLARATION)["project"]["entry-points"].items()
    installed = tmp_path / "my_methods-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: my-methods\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(f"[{group}]\nward = {points['ward']}\n")
    given = ["--ontology", example.tree, "--out", tmp_path / "project", "--set", "cluster=ward", "--new-types", "3"]
    command = [sys.executable, "-m", "ontograft", "expand", example.folder / "pile.jsonl", "--all-new", *given]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": str(tmp_path)}, check=True, capture_output=True)
    run = ontograft.load(tmp_path / "project").run
    assert run.recipe.steps["cluster"].method == "ward"
