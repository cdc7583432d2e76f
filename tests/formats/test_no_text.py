import io
import json
import zipfile

import openpyxl
import polars as pl
import pytest

from ontograft.errors import InputError
from ontograft.formats import TREE_WRITERS, export
from ontograft.formats.convert import convert
from ontograft.formats.textless import quoting
from ontograft.model.mention import Mention
from ontograft.model.ontology import EventType, Ontology

SENTENCE = "Zanzibar's pump failed twice."
MENTIONS = [(Mention("m1", SENTENCE, 16, 22, "Fault", "d1", 40, "2026-03-04", "Gazette"), 0.5)]
TREE = Ontology([EventType("Fault", "Fault")])
MASTERS = {
    "t.tsv": f"parent\tchild\texample\nFault\tLeak\t{SENTENCE}\n",
    "t.json": {"types": [{"id": "Fault", "example": SENTENCE}]},
    "beside.json": {"types": [{"id": "Fault"}], "examples": [SENTENCE]},
    "t.obo": f"[Term]\nid: E:1\nname: Fault\ncomment: {SENTENCE}\n",
    "t.conf": f"[events]\n# {SENTENCE}\nFault\n",
    "graph.json": {"graphs": [{"nodes": [{"id": "E:1", "lbl": "Fault", "meta": {"comments": [SENTENCE]}}]}]},
    "t.ttl": f'<urn:a> a <http://www.w3.org/2002/07/owl#Class> ; <urn:example> "{SENTENCE}" .',
    "skos.ttl": f'<urn:a> a <http://www.w3.org/2004/02/skos/core#Concept> ; <urn:example> "{SENTENCE}" .',
}


def written(format, tree, **options):
    export(format, tree, MENTIONS, out := io.BytesIO(), **options)
    if format != "xlsx":
        return out.getvalue()
    with zipfile.ZipFile(out) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def test_mentions_keep_all_but_their_words():
    kept = {"id": "m1", "start": 16, "end": 22, "type": "Fault", "score": 0.5, "document": "d1", "offset": 40}
    kept |= {"date": "2026-03-04", "source": "Gazette"}
    assert json.loads(written("jsonl", TREE, text=False)) == kept
    (row,) = pl.read_parquet(written("parquet", TREE, text=False)).to_dicts()
    assert row == kept | {"type_name": "Fault", "modality": None}


@pytest.mark.parametrize("format", ["textee", "label-studio"])
def test_a_format_made_of_sentences_is_refused(files, format):
    with pytest.raises(InputError, match="jsonl or parquet"):
        export(format, TREE, MENTIONS, files.folder / "out", text=False)
    assert not list(files.folder.iterdir())


@pytest.mark.parametrize("name", [*MASTERS, "t.xlsx"])
def test_examples_in_the_master_file_stay_behind(files, name):
    if name == "t.xlsx":
        book = openpyxl.Workbook()
        book.active.append(["parent", "child"])
        book.active.append(["Fault", "Leak"])
        book.create_sheet("Examples").append([SENTENCE])
        book.save(files.folder / name)
    tree = files.tree(name, MASTERS[name]) if name in MASTERS else files.tree(files.folder / name)
    assert any(b"Zanzibar" in written(format, tree) for format in TREE_WRITERS)
    assert not [format for format in TREE_WRITERS if b"Zanzibar" in written(format, tree, text=False)]


def test_a_definition_that_quotes_a_sentence_is_left_out(caplog):
    fault = EventType("Fault", "Fault", definition="As in “zanzibar’s pump failed twice”.", synonyms=("flaw",))
    tree = Ontology([fault, EventType("Leak", "Leak", "Fault", definition="A pump failed to hold.")])
    fault, leak = json.loads(written("json", tree, text=False))["types"]
    assert (fault["definition"], fault["synonyms"], leak["definition"]) == (None, ["flaw"], "A pump failed to hold.")
    assert "quotes one of your sentences was left out (Fault)" in caplog.text


NINE_WORDS = "Marta Okafor slipped at the end of her shift."
NARRATIVE = f"{NINE_WORDS} The floor was wet. She was taken to the clinic by two colleagues and sent home that night."


@pytest.mark.parametrize("left_out", range(9))
def test_eight_of_nine_words_are_a_quotation(left_out):
    words = NINE_WORDS.split()
    definition = f"A fall, as in: {' '.join(words[:left_out] + words[left_out + 1 :])}"
    tree = Ontology([EventType("Fall", "Fall", definition=definition)])
    export("json", tree, [(Mention("m", NINE_WORDS, 13, 20), None)], out := io.BytesIO(), text=False)
    assert json.loads(out.getvalue())["types"][0]["definition"] is None


@pytest.mark.parametrize(
    ("text", "is_quotation"),
    [
        ("What is checked at the end of a month.", False),
        ("A shift at which her end of the floor slipped.", False),
        ("Such as “THE ﬂOOR WAS WET”.", True),
        ("For one: to the clinic by two colleagues and", True),
        ("Someone is taken to the clinic.", False),
    ],
)
def test_a_common_phrase_is_no_quotation_and_one_sentence_of_a_record_is(text, is_quotation):
    assert quoting([text], [NARRATIVE]) == ({text} if is_quotation else set())


def test_the_report_is_offered_but_needs_a_project():
    with pytest.raises(InputError, match="label-studio, html"):
        written("pdf", TREE)
    with pytest.raises(InputError, match="html report needs a project"):
        convert(TREE, "html", io.BytesIO())
