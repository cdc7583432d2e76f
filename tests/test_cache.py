import errno
import os
import random
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ontograft
from ontograft import InputError, Mention
from ontograft._util.cache import BY_SENTENCE, Cache, forgetting, sentence_key
from ontograft._util.cache.folder import clear, limit, usage
from ontograft.detection.raw_text import pile_of
from ontograft.model.mention import Sentence
from ontograft.stages.services import Services

NEWS = Path(__file__).parents[1] / "examples" / "news.txt"
OPENING = "import os, sys; from ontograft._util import cache; entries = cache.Cache('test')\n"


def entries(numbers, size=800):
    return {sentence_key(f"Sentence {n}.", "0:8"): random.Random(n).randbytes(size) for n in numbers}


def content(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def pile(example):
    return [Mention(**record) for record in example.pile[:60]]


def test_only_what_is_missing_is_made_and_only_once(cache_folder):
    asked = []
    Cache("test").put([(b"a", b"1")])
    values = Cache("test").through([b"a", b"b", b"b"], lambda rows: asked.append(rows) or [(b"b", b"2"), (b"c", b"3")])
    assert (values, asked) == ([b"1", b"2", b"2"], [[2]])
    assert Cache("test").get([b"c", b"d"]) == {b"c": b"3"}
    assert Cache("test-more").get([b"a"]) == {}


def test_cached_states_equal_fresh_ones(pile, encoded):
    fresh = Services().encoder.triggers(pile)
    encoded.clear()
    np.testing.assert_array_equal(Services().encoder.triggers(pile[::-1]), fresh[::-1])
    assert encoded == []


def test_detection_caches_the_states_that_encoding_gives(encoded, services):
    detected = ontograft.detect(NEWS)
    encoded.clear()
    kept = services.encoder.triggers(detected)
    assert encoded == []
    clear()
    np.testing.assert_array_equal(services.encoder.triggers(detected), kept)


@pytest.mark.parametrize("raw", [False, True])
def test_a_rerun_encodes_nothing_and_gives_the_same(example, encoded, raw):
    def grown(**options):
        pile = NEWS if raw else example.pile
        return ontograft.expand(pile, ontology=example.tree, labelled=example.labelled, **options).assignments

    first = list(grown())
    encoded.clear()
    assert list(grown()) == first
    grown(seed=5, settings={"sense_weight": 0.5})
    assert encoded == []


def test_a_killed_run_keeps_what_it_had_committed(cache_folder):
    program = (
        "cache.SECONDS_BETWEEN_COMMITS = 0; entries.put((bytes([n]), b'v') if n < 5 else os._exit(9) for n in range(9))"
    )
    assert subprocess.run([sys.executable, "-c", OPENING + program]).returncode == 9
    assert Cache("test").get(bytes([n]) for n in range(9)) == {bytes([n]): b"v" for n in range(5)}


def test_two_processes_write_at_once(cache_folder):
    program = OPENING + "for n in range(200): entries.put([(f'{sys.argv[1]}{n}'.encode(), bytes(n))])"
    writers = [subprocess.Popen([sys.executable, "-c", program, name], stderr=subprocess.PIPE) for name in "ab"]
    assert [writer.communicate()[1] for writer in writers] == [b"", b""]
    wanted = {f"{name}{n}".encode(): bytes(n) for name in "ab" for n in range(200)}
    assert Cache("test").get(wanted) == wanted


@pytest.mark.parametrize("seed", range(24))
def test_damage_never_gives_a_wrong_value(cache_folder, seed):
    wanted, rng = entries(range(100)), random.Random(seed)
    Cache("test").put(wanted.items())
    (path,) = cache_folder.iterdir()
    whole = path.read_bytes()
    at = rng.randrange([100, 8192, 3 * 8192, len(whole)][seed % 4])
    path.write_bytes(whole[:at] + (rng.randbytes(300) + whole[at + 300 :] if seed % 3 else b""))
    assert Cache("test").through(list(wanted), lambda rows: wanted.items()) == list(wanted.values())
    Cache("test").through(list(wanted), lambda rows: wanted.items())
    assert Cache("test").get(wanted) == wanted


def test_a_folder_that_cannot_be_written_fails_no_run(pile, services, tmp_path, monkeypatch, caplog):
    expected = services.encoder.triggers(pile)
    (tmp_path / "file").touch()
    monkeypatch.setenv("ONTOGRAFT_CACHE", str(tmp_path / "file" / "cache"))
    for _ in range(2):
        np.testing.assert_array_equal(services.encoder.triggers(pile), expected)
    assert caplog.text.count("cannot be used") == 1


def test_a_full_disk_fails_no_run_and_loses_nothing(cache_folder, monkeypatch, caplog):
    old, new, connect = entries(range(10)), entries(range(10, 200)), sqlite3.connect
    Cache("test").put(old.items())

    def cramped(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute("PRAGMA max_page_count = 6")
        return db

    monkeypatch.setattr(sqlite3, "connect", cramped)
    assert Cache("test").through(list(new), lambda rows: new.items()) == list(new.values())
    assert Cache("test").get([*old, *new]) == old
    assert "disk is full" in caplog.text


def test_the_files_used_longest_ago_go_first(cache_folder, monkeypatch):
    monkeypatch.setenv("ONTOGRAFT_CACHE_LIMIT", "1MB")
    parts = [entries(range(first, first + 100)) for first in range(0, 2000, 100)]
    for age, part in enumerate(parts):
        Cache(f"test{age % 2}").put(part.items())
        os.utime(max(cache_folder.iterdir(), key=lambda path: path.name[-23:]), (age, age))
        assert Cache("test0").get(parts[0]) == parts[0]
    assert 800_000 < usage().size <= 1_000_000
    assert Cache("test1").get([*parts[1], *parts[-1]]) == parts[-1]


@pytest.mark.parametrize(("given", "size"), [("0", 0), ("1.5 gb", 1_500_000_000), ("200M", 200_000_000), ("", 4e9)])
def test_the_limit_is_a_size(monkeypatch, given, size):
    monkeypatch.setenv("ONTOGRAFT_CACHE_LIMIT", given)
    assert limit() == size


def test_a_limit_that_is_no_size_is_refused(monkeypatch):
    monkeypatch.setenv("ONTOGRAFT_CACHE_LIMIT", "plenty")
    with pytest.raises(InputError, match="ONTOGRAFT_CACHE_LIMIT"):
        Cache("test")


def test_the_command_clears_only_what_is_ontografts(cli, cache_folder):
    foreign = ["notes.sqlite", "training/model.safetensors", "bench/maven/results.json"]
    cached = [f"training/{'0' * 32}.safetensors", f"bench/maven/graft-seed0-{'0' * 10}.json"]
    for name in foreign + cached:
        (cache_folder / name).parent.mkdir(parents=True, exist_ok=True)
        (cache_folder / name).write_bytes(bytes(1000))
    assert cli("cache").out == f"{cache_folder}: 2.0 kB of at most 4.0 GB\n"
    Cache("test").put(entries(range(3)).items())
    assert cli("cache", "--clear").out == f"{cache_folder}: 0 bytes of at most 4.0 GB\n"
    assert {path for path in cache_folder.rglob("*") if path.is_file()} == {cache_folder / name for name in foreign}


def test_forgetting_leaves_no_trace_for_any_model(cache_folder, caplog):
    kept, gone = entries(range(3000)), entries(range(0, 3000, 30))
    for model in "ab":
        Cache(f"{BY_SENTENCE}-{model}").put(kept.items())
    Cache("llm-replies").put([(b"prompt", b"Sentence 30 tells of a flood.")])
    # A writer that dies leaves a journal with the pages that it meant to change.
    die = "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('PRAGMA cache_size = 2');"
    die += "db.execute('UPDATE entries SET checksum = 0'); os._exit(0)"
    subprocess.run([sys.executable, "-c", die, max(cache_folder.iterdir())], check=True)
    assert list(cache_folder.glob("*-journal"))
    forgetting.forget(f"Sentence {number}." for number in range(0, 3000, 30))
    left = content(cache_folder)
    assert not [part for key, value in gone.items() for part in (key[:12], value[:16], b"flood.") if part in left]
    for model in "ab":
        assert Cache(f"{BY_SENTENCE}-{model}").get(kept) == {key: kept[key] for key in kept.keys() - gone}
    assert "cleared whole" in caplog.text


def test_a_forgotten_sentence_of_raw_text_is_read_again(encoded, services):
    text = ontograft.detect(NEWS)[-1].text
    forgetting.forget([text])
    encoded.clear()
    ontograft.detect(NEWS)
    assert encoded == [tuple(services.encoder.tokenizer.encode(text).ids)]


def test_forgetting_a_documents_mentions_forgets_its_sentences_that_had_none(cache_folder):
    texts = ["A storm flooded the harbour.", "Page 12 of 40.", "He said so."]
    sentences = [Sentence(text, "report", 100 * number) for number, text in enumerate(texts)]
    assert {mention.text for mention in pile_of(sentences, [], Services())} == {texts[0]}
    assert all(sentence_key(text) in content(cache_folder) for text in texts)
    forgetting.forget(texts[:1])
    assert not any(sentence_key(text) in content(cache_folder) for text in texts)


def test_forgetting_removes_a_damaged_file_and_says_what_it_cannot_remove(cache_folder, monkeypatch):
    def refuse(path, missing_ok):
        raise PermissionError(errno.EACCES, "Permission denied")

    Cache(BY_SENTENCE).put(entries(range(50)).items())
    (path,) = cache_folder.iterdir()
    path.write_bytes(b"damage" + path.read_bytes()[6:])
    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", refuse)
        with pytest.raises(ontograft.OntograftError, match="cannot be removed"):
            forgetting.forget(["Sentence 1."])
    forgetting.forget(["Sentence 1."])
    assert not path.exists()
