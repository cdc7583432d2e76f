"""The index of words gives what reading every text gives, and keeps nothing that is forgotten."""

import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import ontograft
from ontograft.store import word_index
from tests.marked import record
from tests.states import contents

ODD_TEXTS = [
    "The ÉCOLE’s roof [burned], and 50% of the Straße with it.",
    "A storm [hit] 50 farms near the war_zone of the U.S. border.",
    "The civil, cold feud [ended] NOT far from 长江洪水Python区.",
]


def ids(project, words):
    return [excerpt.id for excerpt in project.search(words, limit=1000)]


def test_the_index_finds_what_a_scan_finds(editable, monkeypatch):
    editable.add([record(text) | {"id": str(number)} for number, text in enumerate(ODD_TEXTS)])
    expected = {"école": "0", "50%": "0", "zone": "1", "u.s.": "1", '"civil cold"': "2", "洪水": "2", "python": "2"}
    assert {words: " ".join(ids(editable, words)) for words in expected} == expected
    rng, queries = random.Random(0), [*expected, "NOT", "feud OR storm", "flo*", "^the", "text:a", '"', "(", "a\0b"]
    for mention in rng.sample(editable.pile, 15):
        words = mention.text.split()[rng.randrange(3) :][:2]
        queries += [words[0], " ".join(words[::-1]), '"{}"'.format(" ".join(words))]
    indexed = [ids(editable, words) for words in queries]
    monkeypatch.setattr(word_index, "exists", lambda db: False)
    assert [ids(editable, words) for words in queries] == indexed
    assert sum(map(bool, indexed)) > 50


def test_a_mention_that_takes_a_forgotten_ones_row_is_found_by_its_own_words(editable):
    editable.add([record(f"{name} [flooded] the river.") | {"id": name} for name in ("Amberlee", "Quillfeather")])
    editable.forget("Quillfeather")
    editable.add([record("Thistledown [flooded] the lane.") | {"id": "Thistledown"}])
    assert [ids(editable, name) for name in ("Amberlee", "Quillfeather", "Thistledown")] == [
        ["Amberlee"],
        [],
        ["Thistledown"],
    ]


def test_forgotten_words_leave_the_index(editable, folder):
    def indexed_words():
        with closing(sqlite3.connect(folder / "project.sqlite")) as db:
            db.execute("CREATE VIRTUAL TABLE temp.vocabulary USING fts5vocab (main, words, row)")
            return {word for (word,) in db.execute("SELECT term FROM vocabulary")}

    before = indexed_words()
    editable.add([record("Quillfeather [flooded] the river.") | {"id": "q"}])
    assert indexed_words() - before == {"quillfeather"}
    editable.forget("q")
    assert indexed_words() == before
    # The index stores a word without the letters that it shares with the one before it.
    assert not any(b"lfeather" in content for content in contents(folder).values())


def test_an_older_project_is_searched_as_it_is_and_indexed_by_its_upgrade(tmp_path):
    saved = Path(__file__).parents[1] / "store" / "format-2"
    project = ontograft.load(folder := shutil.copytree(saved, tmp_path / "old"))
    before = ids(project, "the")
    assert (len(before) > 10, contents(folder)) == (True, contents(saved))
    project.reviewed()
    assert ids(project, "the") == before
