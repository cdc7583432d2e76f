import gzip
import tracemalloc
import zipfile

import pytest

from ontograft.formats import limits
from ontograft.formats.convert import convert

DEEP = 50_000
RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
TOO_DEEP = {
    "t.json": '{"a":' * DEEP + "[]" + "}" * DEEP,
    "t.jsonld": '{"@id": "a:b", "a:p":' * DEEP + "1" + "}" * DEEP,
    "t.yaml": "- " * DEEP + "a",
    "t.owl": RDF + "<rdf:Description>" * DEEP,
    "t.ttl": "<a:s> <a:p> " + "<<( <a:s> <a:p> " * DEEP + "<a:o>" + " )>>" * DEEP + " .",
    "t.tsv": "parent\tchild\n" + "".join(f"t{n}\tt{n + 1}\n" for n in range(1000)),
    "paths.txt": "a" + ">a" * DEEP,
    "outline.txt": "".join(" " * n + "a\n" for n in range(1000)),
}


@pytest.mark.parametrize("name", TOO_DEEP)
def test_a_tree_that_nests_too_deeply(files, name):
    assert "over the limit of 200 levels" in files.refusal(files.tree, name, TOO_DEEP[name])


@pytest.mark.parametrize("content", ['{"a":' * DEEP + "1" + "}" * DEEP, "[" * DEEP], ids=["lines", "array"])
def test_a_record_that_nests_too_deeply(files, content):
    assert "m.json:1: The nesting is over the limit" in files.refusal(files.mentions, "m.json", content)


@pytest.mark.parametrize("order", [1, -1], ids=["declared first", "declared later"])
def test_entities_that_multiply(files, order):
    entities = ['<!ENTITY e0 "word">', *(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))]
    text = f"<!DOCTYPE rdf:RDF [{''.join(entities[::order])}]>{RDF}&e9;</rdf:RDF>"
    assert "limit" in files.refusal(files.tree, "t.owl", text)


def test_a_tree_file_that_is_too_large(files):
    with (path := files.write("t.tsv", "parent\tchild\n")).open("r+b") as stream:
        stream.truncate(limits.TREE_FILE + 1)
    assert "over the limit of 256 MB" in files.refusal(files.tree, path)


def test_other_limits_of_size(files, monkeypatch):
    monkeypatch.setattr(limits, "RECORD", limits.MEGABYTE)
    monkeypatch.setattr(limits, "TYPES", 2)
    long = "a" * 3 * limits.MEGABYTE
    assert "m.jsonl:1: The line is over" in files.refusal(files.mentions, "m.jsonl", [{"text": long}])
    assert "m.json:1: The JSON value is over" in files.refusal(files.mentions, "m.json", f'[{{"text": "{long}"}}]')
    quote = 'text,trigger\n"never closed\n' + ("a" * 1000 + "\n") * 3000
    assert "m.csv:2: The row is over" in files.refusal(files.mentions, "m.csv", quote)
    assert "unpacks to more than" in files.refusal(files.mentions, "m.gz", gzip.compress(long.encode()))
    with zipfile.ZipFile(files.folder / "m.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", long)
    assert "unpacks to more than" in files.refusal(files.mentions, files.folder / "m.xlsx")
    assert "over the limit of 2 types" in files.refusal(files.tree, "t.txt", "a\n b\n c\n")


@pytest.mark.parametrize("format", ["jsonl", "textee"])
def test_convert_holds_no_more_for_more_mentions(files, format):
    def peak(count):
        records = ({"text": f"Pump {n} failed." + " " * 200, "trigger": "failed"} for n in range(count))
        tracemalloc.start()
        try:
            convert(records, format, files.folder / "out")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(10)
    assert peak(3000) < peak(300) + 100_000
