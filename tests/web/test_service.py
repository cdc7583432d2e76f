import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from threading import Thread
from urllib.parse import urlsplit

import jsonschema
import pytest

import ontograft
from ontograft.web.service import TypingServer
from ontograft.web.service_schema import LARGEST_BODY, MOST_INPUTS
from tests.states import contents

THEFT = {"inputs": [{"text": "Someone stole a van.", "trigger": "stole"}]}
TOKEN = "a-token-of-some-length"


@pytest.fixture
def start():
    """Serves a folder on loopback, and gives a function that sends one request to it."""

    def started(folder, **options):
        server = TypingServer(folder, **options)
        (thread := Thread(target=server.run)).start()
        servers.callback(thread.join)
        servers.callback(server.stop)

        def request(path, body=None, **headers):
            content = json.dumps(body) if isinstance(body, dict) else body
            with closing(HTTPConnection(urlsplit(server.url).netloc)) as connection:
                connection.request("GET" if body is None else "POST", path, content, headers)
                response = connection.getresponse()
                return response.status, json.load(response)

        return request

    with ExitStack() as servers:
        yield started


def test_eight_clients_get_the_command_lines_answers_and_nothing_is_kept(start, folder, cli, example, cache_folder):
    ontograft.load(folder).retype("p002", "Fire")
    request = start(folder)
    before = contents(folder), contents(cache_folder)
    with ThreadPoolExecutor(8) as clients:
        batches = [example.pile[first : first + 4] for first in range(0, 64, 4)]
        replies = list(clients.map(lambda inputs: request("/assign", {"inputs": inputs})[1], batches))
    assert (contents(folder), contents(cache_folder)) == before
    lines = cli("assign", folder, example.folder / "pile.jsonl").out.splitlines()[:64]
    assert [answer for reply in replies for answer in reply["answers"]] == list(map(json.loads, lines))


def test_raw_text_leads_back_to_its_input(start, folder):
    inputs = [{"text": "Someone stole a van."}, {"text": "Yes."}, {"text": "Police arrested him.", "id": "memo"}]
    answers = start(folder)("/assign", {"inputs": inputs})[1]["answers"]
    assert [(a["document"], a["trigger"], a["type"]) for a in answers] == [
        ("0", "stole", "Theft"),
        ("memo", "arrested", "Arrest"),
    ]


def test_records_are_coded_as_the_description_says(start, tmp_path):
    tyres = ["A tyre burst.", "The tyre went flat.", "A nail punctured a tyre."]
    doors = ["The door jammed.", "A door would not close.", "The doors stuck open."]
    rows = [{"What": t, "More": "On a bus.", "Code": "Tyre" if t in tyres else "Door"} for t in tyres + doors]
    rows += [{"What": text, "More": "", "Code": ""} for text in ("A tyre split.", "The door fell off.")]
    ontograft.expand(rows, unit="record", columns={"text": ["What", "More"], "type": "Code"}, out=tmp_path / "p")
    request = start(tmp_path / "p")
    reply = request("/assign", {"inputs": [{"id": 7, "text": "The rear tyre is flat."}], "nearest": True})[1]
    assert [(a["id"], a["type_name"], a["runner_up"]) for a in reply["answers"]] == [("7", "Tyre", "Door")]
    described = request("/openapi.json")[1]
    schema = described["paths"]["/assign"]["post"]["responses"]["200"]["content"]["application/json"]["schema"]
    jsonschema.validate(reply, described | schema)
    assert reply["answers"][0].keys() <= described["components"]["schemas"]["Answer"]["properties"].keys()


def test_a_changed_replaced_or_swapped_project_is_taken_up(start, folder, saved, example):
    def name():
        return request("/assign", THEFT)[1]["answers"][0]["type_name"]

    request = start(folder)
    assert name() == "Theft"
    ontograft.expand(example.pile[:20], ontology=[{"name": "Crime", "children": ["Stealing"]}], out=folder, force=True)
    assert name() == "Stealing"
    ontograft.load(folder).rename("Stealing", "Larceny")
    assert (name(), request("/health")[1]["revision"]) == ("Larceny", 1)
    shutil.rmtree(folder)
    assert (request("/health")[0], request("/assign", THEFT)[0]) == (503, 503)
    shutil.copytree(saved, folder)
    assert name() == "Theft"


def test_bad_requests_get_their_cause(start, folder):
    request = start(folder)
    for body, status, cause in [
        ("{", 400, "truncated"),
        (b'{"inputs": [{"text": "\xff"}]}', 400, "UTF-8"),
        ({"inputs": ["pile.jsonl"]}, 400, "Expected `object`"),
        ({"inputs": [{"text": "It broke.", "trigger": "fell"}]}, 400, "'fell' is not in the text"),
        ({"inputs": [{"text": "a"}] * (MOST_INPUTS + 1)}, 400, "1000"),
        (" " * (LARGEST_BODY + 1), 413, "1,000,000 bytes"),
    ]:
        answer = request("/assign", body)
        assert (answer[0], cause in answer[1]["error"]) == (status, True), answer
    assert request("/assign", THEFT, Origin="null")[0] == 403
    assert request("/assign", THEFT)[0] == 200


def test_a_token_is_asked_of_all_who_send_text(start, folder):
    request = start(folder, token=TOKEN)
    given = ["", TOKEN, f"Bearer {TOKEN}x", "Bearer é", f"Bearer {TOKEN}"]
    assert [request("/assign", THEFT, Authorization=header)[0] for header in given] == [401, 401, 401, 401, 200]
    assert request("/health")[0] == 200


@pytest.mark.parametrize(("host", "token"), [("0.0.0.0", ""), ("", ""), ("127.0.0.1", "short")])
def test_no_other_address_is_served_without_a_good_token(cli, tmp_path, monkeypatch, host, token):
    monkeypatch.setenv("ONTOGRAFT_TOKEN", token)
    result = cli("serve", tmp_path, "--host", host)
    assert (result.code, "ONTOGRAFT_TOKEN" in result.err) == (2, True)


def test_one_technical_sentence_is_not_taken_for_another_language(start, folder):
    terms = "immunohistochemistry of glomerulonephritis showed hyperphosphorylation with lymphangiogenesis and"
    text = f"The {terms} it was seen to grow in all of the cells that we had kept in the dish for a day or two more"
    assert start(folder)("/assign", {"inputs": [{"text": text, "trigger": "grow"}]})[0] == 200
