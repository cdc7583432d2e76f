"""A real scheduler and real workers, as processes on loopback that share no folder with the client."""

import gc
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import ontograft
from ontograft import InputError, Mention, OntograftError
from ontograft._util.cache.folder import clear
from ontograft._util.workers import dask
from ontograft.detection import TriggerFinder
from ontograft.detection.raw_text import mentions_of
from ontograft.encoders.onnx import Encoder
from ontograft.stages.services import Services
from ontograft.update.inputs import Reading, read_text

NEWS = Path(__file__).parents[2] / "examples" / "news.txt"
LAUNCH = """
import sys

def loopback_only(event, details):
    if event in ("socket.connect", "socket.bind") and details[1][0] != "127.0.0.1":
        raise OSError(f"refused: {details[1]}")

sys.addaudithook(loopback_only)
from dask.__main__ import main
main()
"""


def wait_for(condition):
    for _ in range(600):
        if result := condition():
            return result
        time.sleep(0.1)
    pytest.fail("the cluster did not get ready")


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start_scheduler(self):
        contact = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", contact)
        wait_for(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        self.address = json.loads(contact.read_text())["address"]

    def start_workers(self, count):
        options = ["--no-nanny", "--nthreads", "1", "--memory-limit", "0"]
        workers = [self._start("worker", self.address, *options) for _ in range(count)]
        logs = [self.folder / f"{self.processes.index(worker)}.log" for worker in workers]
        wait_for(lambda: all("Registered to" in log.read_text() for log in logs))
        return workers

    def written(self):
        return b"".join(path.read_bytes() for path in self.folder.rglob("*") if path.is_file())

    def _start(self, *arguments):
        home = self.folder / f"home{len(self.processes)}"
        home.mkdir()
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "ORT_", "ONTOGRAFT_", "XDG_"))}
        environment |= {"HOME": str(home), "TMPDIR": str(home), "HF_HUB_OFFLINE": "1"}
        quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-c", LAUNCH, *map(str, arguments), *quiet]
        with (self.folder / f"{len(self.processes)}.log").open("w") as log:
            self.processes.append(subprocess.Popen(command, env=environment, cwd=home, stdout=log, stderr=log))
        return self.processes[-1]


@pytest.fixture
def cluster(tmp_path_factory, monkeypatch):
    monkeypatch.setattr("ontograft.encoders.onnx.TEXTS_A_BATCH", 8)
    started = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        started.start_scheduler()
        yield started
    finally:
        while dask._clients:
            dask._clients.popitem()[1].close()
        for process in started.processes:
            process.kill()
            process.wait()


@pytest.fixture
def midway(monkeypatch):
    """Have something happen once the client has two batches' results."""

    def arrange(event):
        results, result = [], dask.Cluster._result

        def counted(self, future):
            if len(results) == 2:
                event()
            results.append(result(self, future))
            return results[-1]

        monkeypatch.setattr(dask.Cluster, "_result", counted)

    return arrange


@pytest.fixture
def pile(example):
    return [Mention(**record) for record in example.pile]


def test_workers_give_the_local_result_though_one_is_killed(cluster, midway, pile, example, encoded, monkeypatch):
    sentences, labelled = read_text(NEWS, Reading()), [Mention(**record) for record in example.labelled]
    with monkeypatch.context() as uncached:
        uncached.setenv("ONTOGRAFT_CACHE_LIMIT", "0")
        states, detected = (
            Services().encoder.triggers(pile),
            list(mentions_of(sentences, TriggerFinder(labelled, Services()))),
        )
    encoded.clear()
    victim, _ = cluster.start_workers(2)
    midway(victim.kill)
    remote = Services(scheduler=cluster.address)
    np.testing.assert_array_equal(remote.encoder.triggers(pile), states)
    assert victim.wait(10) != 0
    assert list(mentions_of(sentences, TriggerFinder(labelled, remote))) == detected
    assert list(mentions_of(sentences, TriggerFinder(labelled, Services()))) == detected
    assert encoded == []
    assert not [mention for mention in pile if mention.text[:30].encode() in cluster.written()]
    # onnxruntime's telemetry would keep a device's id there.
    assert not list(cluster.folder.glob("home*/.cache"))
    assert not list(cluster.folder.rglob("ontograft*"))


def test_a_worker_that_joins_later_gets_the_model(cluster, midway, pile, encoded):
    (first,) = cluster.start_workers(1)
    midway(lambda: (first.kill(), cluster.start_workers(1)))
    states = Services(scheduler=cluster.address).encoder.triggers(pile)
    assert (len(states), encoded, first.wait(10) != 0) == (len(pile), [], True)


@pytest.mark.parametrize(("lost", "message"), [("scheduler", "connection .* was lost"), ("worker", "has no workers")])
def test_a_lost_cluster_is_explained_and_its_work_is_kept(cluster, midway, pile, encoded, monkeypatch, lost, message):
    (worker,) = cluster.start_workers(1)
    monkeypatch.setattr(dask, "SECONDS_WITHOUT_WORKERS", 0)
    midway((worker if lost == "worker" else cluster.scheduler).kill)
    with pytest.raises(OntograftError, match=message):
        Services(scheduler=cluster.address).encoder.triggers(pile)
    Services().encoder.triggers(pile)
    assert 0 < len(encoded) <= len({mention.text for mention in pile}) - 16


def test_a_failed_batch_leaves_no_text_in_the_logs(cluster, pile, cache_folder):
    cluster.start_workers(1)
    with pytest.raises(AttributeError):
        list(Services(scheduler=cluster.address).encoder.map(Encoder.triggers, [pile], "Failing"))
    wait_for(lambda: b"AttributeError" in cluster.written())
    assert pile[0].text[:20].encode() not in cluster.written()


def test_the_garbage_collector_closes_no_connection(cluster):
    cluster.start_workers(1)
    for _ in range(2):
        Services(scheduler=cluster.address).connect()
        gc.collect()
    log = (cluster.folder / "0.log").read_text()
    assert (log.count("Receive client connection"), log.count("Remove client")) == (1, 0)


def test_a_scheduler_without_workers_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(dask, "SECONDS_TO_CONNECT", 2)
    with pytest.raises(OntograftError, match=f"has no workers.*dask worker {cluster.address}"):
        Services(scheduler=cluster.address).connect()


def test_workers_with_another_version_are_refused(cluster, monkeypatch):
    cluster.start_workers(1)
    monkeypatch.setattr(dask, "_CLIENT_VERSION", "99.0")
    with pytest.raises(OntograftError, match=r"This worker has ontograft .* this machine has 99\.0"):
        Services(scheduler=cluster.address).connect()


def test_an_address_where_nothing_listens_is_refused(monkeypatch):
    monkeypatch.setattr(dask, "SECONDS_TO_CONNECT", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(OntograftError, match="No Dask scheduler answers"):
            Services(scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}").connect()


@pytest.mark.parametrize("address", ["", "pigeon://127.0.0.1:1", "tcp://127.0.0.1:port"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(InputError, match="Give --scheduler the address"):
        Services(scheduler=address).connect()


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"ontograft\[dask\]"):
        Services(scheduler="tcp://127.0.0.1:1").connect()


def test_the_commands_give_the_local_results_though_a_worker_is_killed(
    cluster, midway, cli, example, encoded, tmp_path
):
    first, later = tmp_path / "first.jsonl", tmp_path / "later.jsonl"
    for path, records in ((first, example.pile[:150]), (later, example.pile[150:])):
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    known = ["--labelled", example.folder / "labelled.jsonl"]

    def outputs(project, *option):
        for command in (
            ["expand", first, "--ontology", example.tree, *known, "--out", project, *option],
            ["assign", project, later, *option],
            ["add", project, later, *option],
            ["detect", NEWS, *known, *option],
            ["export", project, "--format", "jsonl"],
            ["export", project, "--format", "json"],
        ):
            clear()
            result = cli(*command)
            assert result.code == 0, result.err
            yield result.out

    local = list(outputs(tmp_path / "local"))
    encoded.clear()
    victim, _ = cluster.start_workers(2)
    midway(victim.kill)
    assert list(outputs(tmp_path / "remote", "--scheduler", cluster.address)) == local
    assert (encoded, victim.wait(10) != 0) == ([], True)
    kept = [path.read_bytes() for path in (tmp_path / "remote").rglob("*") if path.is_file()]
    assert not any(cluster.address.encode() in content for content in kept)


def test_workers_encode_records_as_this_machine_does(cluster, example, encoded):
    cluster.start_workers(1)
    sheet, columns = example.folder / "incidents.csv", {"text": "Narrative", "type": "Category"}
    remote = ontograft.expand(sheet, columns=columns, scheduler=cluster.address)
    assert not encoded
    clear()
    assert remote.assignments == ontograft.expand(sheet, columns=columns).assignments
