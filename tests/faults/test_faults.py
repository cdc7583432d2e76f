import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import ontograft
from tests.faults import kills
from tests.states import state
from tests.update.test_adding import HATCHINGS


def command_line(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "ontograft", *map(str, arguments)], capture_output=True, text=True, **options
    )


def test_a_kill_leaves_the_old_project_or_the_new(tmp_path):
    outcomes = kills.run(tmp_path, 9)
    assert sum(count for (_, outcome), count in outcomes.items() if outcome in ("old", "new")) == 9


def test_what_a_killed_first_save_left_goes_with_the_next(project, tmp_path):
    (tmp_path / ".ontograft-0123456789ab.new" / "project").mkdir(parents=True)
    project.save(tmp_path / "grown")
    assert [path.name for path in tmp_path.iterdir()] == ["grown"]


@pytest.mark.parametrize("name", ["expand", "add", "edit", "forget"])
@pytest.mark.parametrize("room", [2_000, 300_000])
def test_a_full_disk_leaves_the_old_project(example, tmp_path, name, room):
    """A limit on the size of files fails a write part of the way, as a full disk does."""
    folder = tmp_path / "project"
    ontograft.expand(example.pile[:120], ontology=example.tree, labelled=example.labelled, out=folder)
    before = kills.whole_state(folder)
    room = room // {"edit": 10, "forget": 3}.get(name, 1)
    result = command_line(
        *kills.commands(tmp_path, folder).get(name, ["forget", folder, "p001"]),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "room" in result.stderr
    assert kills.whole_state(folder) == before


def test_commands_at_the_same_time_all_take_effect(folder, example):
    batches = [
        [m | {"id": f"{name}{n}", "text": f"{m['text']} {name}."} for n, m in enumerate(HATCHINGS)] for name in "ab"
    ]
    jobs = [lambda project, batch=batch: project.add(batch) for batch in [*batches, batches[0]]]
    jobs += [lambda project: project.accept("Flood"), lambda project: project.retype("p002", "Theft")]
    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(lambda job: job(ontograft.load(folder)), jobs))
    project = ontograft.load(folder)
    assert (len(project.pile), sorted(one.kind for one in project.history())) == (
        243,
        ["accept", "add", "add", "retype"],
    )


def test_two_runs_into_one_new_folder_leave_one_whole_project(example, tmp_path):
    def grow(size):
        try:
            return state(ontograft.expand(example.pile[:size], ontology=example.tree, out=tmp_path / "grown"))
        except ontograft.InputError as error:
            return str(error)

    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(grow, [40, 41]))
    assert results.count(state(ontograft.load(tmp_path / "grown"))) == 1
    assert sum("--force" in result for result in results) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["grown"]
