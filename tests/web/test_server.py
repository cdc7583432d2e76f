"""The server's guards and errors, over real connections on loopback."""

import json
import shutil
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

import ontograft
from ontograft import formats
from ontograft.web.guard import LARGEST_REQUEST
from ontograft.web.shared_project import SharedProject
from tests.states import exported
from tests.web.projects import log


def ask(url, path="", body=None, **headers):
    """`path` is below the page's address, unless it starts with a slash."""
    address = urlsplit(url)
    connection = HTTPConnection(address.netloc, timeout=30)
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("GET" if body is None else "POST", path if path[:1] == "/" else address.path + path, body, named)
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


@pytest.fixture
def edit(folder):
    project = ontograft.load(folder)
    shown = {"identity": project.identity, "seen": project.revision}
    return lambda action="accept", id="Flood": json.dumps({"action": {"action": action, "id": id}, **shown})


def test_nothing_is_served_without_the_token(url, folder, edit):
    token = urlsplit(url).path.strip("/")
    for root in ("", "/wrong", f"/{token[:-1]}", f"/{token}x", "/%C3%A9"):
        for path in ("/", "/api/overview", "/api/export?format=jsonl", "/page/main.js"):
            assert ask(url, root + path).status == 403
        assert ask(url, f"{root}/api/edit", edit()).status == 403
    assert log(folder) == []
    assert ask(url, f"/{token}").getheader("Location") == f"/{token}/"
    assert ask(url, "api/edit", edit()).status == 200
    assert log(folder) == [("accept", "")]


def test_other_hosts_and_origins_are_refused(url, folder, edit):
    port = urlsplit(url).port
    for host in (f"example.org:{port}", f"127.0.0.1.example.org:{port}", ""):
        assert ask(url, "api/overview", Host=host).status == 403
    for origin in ("http://example.org", "null", f"http://127.0.0.1:{port + 1}"):
        assert ask(url, "api/edit", edit(), Origin=origin).status == 403
    assert log(folder) == []
    assert ask(url, "api/edit", edit(), Host="localhost:9000", Origin="http://localhost:9000").status == 200


def test_a_request_must_be_small_and_say_so(url):
    assert ask(url, "api/edit", b"", Content_Length=str(LARGEST_REQUEST + 1)).status == 413
    assert ask(url, "api/edit", b"0\r\n\r\n", Transfer_Encoding="chunked").status == 411


def test_every_answer_has_the_policy(url):
    for path in ("", "api/overview", "missing.js", "/"):
        policy = ask(url, path).getheader("Content-Security-Policy")
        assert policy.startswith("default-src 'none'")
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy


def test_mistakes_are_explained(url, folder, edit):
    for path in ("../html.py", "page/../../html.py", "api/nothing"):
        assert ask(url, path).status == 404
    mistakes = {
        "Flod": ask(url, "api/evidence?type=Flod"),
        "offset": ask(url, "api/leftovers?offset=-1"),
        "docx": ask(url, "api/export?format=docx"),
        "malformed": ask(url, "api/edit", "{no"),
        "UTF-8": ask(url, "api/edit", b'{"note": "\xff"}'),
        "explode": ask(url, "api/edit", edit(action="explode")),
        "NEW:9": ask(url, "api/edit", edit(id="NEW:9")),
    }
    for word, response in mistakes.items():
        assert response.status == 400
        assert word in json.loads(response.body)["error"]
    assert log(folder) == []


def test_the_command_prints_its_address_and_stops_on_an_interrupt(folder, url):
    command = [sys.executable, "-m", "ontograft", "review", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            printed = process.stdout.readline().strip()
            assert urlsplit(printed).hostname == "127.0.0.1"
            assert urlsplit(printed).path != urlsplit(url).path
            assert b"<title>ontograft</title>" in ask(printed).body
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=30)
        finally:
            process.kill()
    assert (process.returncode, errors) == (0, "Each decision is saved at once. Press Ctrl+C to stop.\n")


def test_the_command_explains_a_taken_port_and_a_missing_project(cli, folder, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("review", folder, "--no-browser", "--port", taken.getsockname()[1])
    assert (result.code, result.out) == (2, "")
    assert "Give --port another" in result.err
    assert cli("review", folder, "--no-browser", "--port", 70000).code == 2
    assert cli("review", tmp_path / "nothing", "--no-browser").code == 2


def test_no_change_waits_for_an_export_and_the_export_is_of_one_moment(url, folder, edit, monkeypatch):
    project, write = ontograft.load(folder), formats.export
    before = exported(project, "jsonl")

    def write_after_two_changes(*arguments, **options):
        assert ask(url, "api/edit", edit("reject")).status == 200
        project.reject("Protest")
        write(*arguments, **options)

    monkeypatch.setattr(formats, "export", write_after_two_changes)
    assert ask(url, "api/export?format=jsonl").body == before
    assert project.revision == 2


def test_a_folder_that_is_deleted_and_made_again_is_opened_again(folder, saved):
    shared = SharedProject(folder, {})
    shared.use(lambda project: project.accept("Flood"))
    shutil.rmtree(folder)
    shutil.copytree(saved, folder)
    assert shared.use(lambda project: project.reject("Flood")).decision.number == 1
