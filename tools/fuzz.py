"""Fuzz the readers: python tools/fuzz.py TARGET CORPUS_FOLDER [libFuzzer options]. Needs `pip install atheris`.

The targets are `mentions`, `trees` and `dates`. Any outcome but a result or an InputError is a fault.
An input's first byte picks the file's name, and the rest is its content. The folder is seeded with small files.
"""

import io
import json
import logging
import random
import re
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import atheris

from ontograft.formats.mentions import mentions_with_ids

with atheris.instrument_imports(include=["ontograft"]):
    from msgspec.structs import replace

    from ontograft import formats
    from ontograft.analysis.diff import compare
    from ontograft.errors import InputError
    from ontograft.formats.dates import ORDERS, Dates
    from ontograft.formats.file import File
    from ontograft.formats.reading import Context, Reading
    from ontograft.formats.trees import read_tree
    from ontograft.model.ontology import EventType, Ontology

    for module in walk_packages(formats.__path__, f"{formats.__name__}."):
        import_module(module.name)

TEXT = "They fell. It broke."
TOKENS = ["They", "fell", "."]
REGION = {"start": 5, "end": 9, "text": "fell", "labels": ["A"]}
EVENT = {"id": "e", "event_type": "A:B", "trigger": {"start": 1, "end": 2, "text": "fell", "sent_idx": 0}}
RECORDS = [
    {"id": "m", "text": TEXT, "start": 5, "end": 9, "trigger": "fell", "type": "A", "document": "d", "offset": 3},
    {"mentions": [{"text": TEXT, "trigger": "fell", "date": "4 Mar 2026"}, {"text": TEXT}]},
    {"text": "They fell.", "tokens": TOKENS, "event_mentions": [EVENT]},
    {"tokens": TOKENS, "sentences": [[[["They"], ["fell"], ["."]], "They fell."]], "event_mentions": [EVENT]},
    {"doc_key": "d", "sentences": [TOKENS], "events": [[[[1, "A"], [0, 0, "Who"]]]]},
    {"doc_key": "d", "sentences": [TOKENS], "evt_triggers": [[1, 1, [["a.b.n/a", 1.0]]]]},
    {"text": TEXT, "event_list": [{"event_type": "a-b", "trigger": "fell", "trigger_start_index": 5}]},
    {
        "id": "d",
        "content": [{"sentence": "They fell.", "tokens": TOKENS}],
        "events": [{"type": "A", "mention": [{"id": "m", "trigger_word": "fell", "sent_id": 0, "offset": [1, 2]}]}],
    },
    [{"data": {"text": TEXT}, "annotations": [{"result": [{"type": "labels", "value": REGION}]}]}],
    {"text": f"🔥 {TEXT}", "label": [[8, 12, "A"]]},
    {"text": TEXT, "spans": [{"start": 5, "end": 9, "label": "A"}], "answer": "accept"},
    {"text": TEXT, "ents": [], "spans": {"sc": [{"start": 5, "end": 9, "label": "A"}]}},
]
MENTION_SEEDS = [
    *(("m.json", json.dumps(record, indent=None if number % 2 else 1)) for number, record in enumerate(RECORDS)),
    ("m.csv", f'A title\n\ntext;start;end;type\n"{TEXT}";5;9,0;A\n'),
    ("m.tsv", f"sentence\ttrigger\tdate\n{TEXT}\tfell\t13/04/26\n"),
    ("m.conll", "-DOCSTART- O\n\nThey O\nfell B-A\ndown E-A\n"),
    ("d.ann", "T1\tA 5 9\tfell\nT2\tB 11 13;14 19\tIt broke\nE1\tA:T1 Theme:T2\nE2\tB:T2\n"),
    (
        "d.apf.xml",
        '<source_file><document DOCID="d"><event TYPE="A" SUBTYPE="B"><event_mention ID="m"><anchor>'
        '<charseq START="5" END="8">fell</charseq></anchor></event_mention></event></document></source_file>',
    ),
    (
        "d.rich_ere.xml",
        '<deft_ere doc_id="d"><hoppers><hopper><event_mention id="m" type="a" subtype="b">'
        '<trigger offset="5" length="4">fell</trigger></event_mention></hopper></hoppers></deft_ere>',
    ),
    ("m.md", f"---\na: b\n---\n# Title\n\n- {TEXT}\n\n| a | b |\n|---|---|\n| c | d |\n"),
    ("m.txt", f"A title\n{TEXT} And it,\nran on.\n"),
]
TREE = Ontology(
    [
        EventType("E:1", "A"),
        EventType("E:2", "B", "E:1", definition="It is.", synonyms=("b",)),
        EventType("E:3", "C", "E:2", ("E:1",), deprecated=True, replaced_by="E:2"),
    ]
)
EXPORTS = {"json": "json", "tsv": "tsv", "owl": "owl", "ttl": "ttl", "skos": "ttl", "obo": "obo", "brat": "conf"}
EXPORTS |= {"obographs": "json"}
TREE_SEEDS = [
    ("t.csv", "level 1,level 2,definition\nA,,x\n,B,y\n"),
    ("t.csv", "path;synonyms\nA > B;b|c\nA > C;\n"),
    ("t.txt", "1. A\n  - B: It is.\n  - C\n"),
    ("t.txt", "A:B\nA:C\n"),
    ("t.md", "# A\n## B\n- **C** – It is.\n"),
    ("t.yaml", "A:\n  B: It is.\n  C:\n    - D\n"),
    ("t.json", '{"name": "A", "children": [{"id": 1, "name": "B", "synonyms": ["b"]}]}'),
    ("t.json", '{"A": ["B"], "B": ["C"]}'),
    ("t.json", '[["A", "B"]]'),
]
DATE_SEEDS = ["03/04/2026\n13.4.26", "Wed, 04 Mar 2026 10:00:00 +0100 (CET)", "1772618400.5\n46085", "20260304T1015Z"]
NAMES = sorted({*dict(MENTION_SEEDS), *dict(TREE_SEEDS), *(f"t.{suffix}" for suffix in EXPORTS.values())})
TOKEN = re.compile(rb'"[^"\n]*"|\[[^][]*\]|\{[^{}]*\}|<[^<>]*>|\w+')
ODD = ["", "null", "true", "0", "-1", "1.5", "1e999", "NaN", "9" * 20, "9" * 4400, "²", "[]", "[[]]", "[null]", "{}"]
ODD += ['""', '" "', '"\\u0000"', '"\\ud800"', '"\\n"', '"a://"', '"-"', "\x00", "\x1c", "\r", "İ", "\\", "root"]
# brat, ACE and ERE keep the text in a file beside the annotations.
FOLDER = tempfile.TemporaryDirectory()


def written(format: str, tree: Ontology | None, mentions=()) -> bytes:
    formats.export(format, tree, mentions, out := io.BytesIO())
    return out.getvalue()


def file_of(name: str, content: bytes) -> File:
    return File(Path(FOLDER.name, name), io.BytesIO(content))


def mentions(name: str, content: bytes) -> None:
    context = Context(Reading(skip_bad=len(content) % 2 == 0))
    context.raw = []
    parsed = list(mentions_with_ids(file_of(name, content), "pile", context))
    assert all(0 <= m.start < m.end <= len(m.text) and m.trigger == m.trigger.strip() for m in parsed), parsed
    for format in ("jsonl", "parquet", "textee", "label-studio") if parsed else ():
        written(format, None, [(mention, None) for mention in parsed])
    context.days()


def trees(name: str, content: bytes) -> None:
    """A tree that can be read can also be edited, written and compared."""
    tree = read_tree(file_of(name, content), Context(Reading()))
    *kept, last = (tree[id] for id in tree.descend())
    edit = {"name": "Other", "definition": "New.", "deprecated": True, "replaced_by": tree.root}
    last = replace(last, **edit, parent=last.parent and tree.root, other_parents=())
    new = EventType("NEW:9999999", "Novel", tree.root, new=True)
    changed = Ontology([*kept, last, new], tree.prefixes, tree.source)
    for format in formats.DIFF_FORMATS:
        with suppress(InputError):
            compare(tree, changed).write(format, io.BytesIO())
    source_format = tree.source.format if tree.source else "json"
    for format in {"table": ["tsv"], "owl": ["owl", "ttl"]}.get(source_format, [source_format]):
        content = written(format, changed)
        try:
            again = read_tree(file_of(f"t.{EXPORTS[format]}", content), Context(Reading()))
        except InputError as error:
            raise AssertionError(f"The {format} export does not load.") from error
        assert {"Other", "Novel"} <= {type_.name for type_ in again.values()}, f"The {format} export lost an edit."
    others = [format for format in formats.TREE_WRITERS if format != "xlsx"]
    written(others[len(content) % len(others)], changed)


def dates(name: str, content: bytes) -> None:
    reader = Dates()
    for line in content.decode(errors="replace").split("\n"):
        reader.notice(line, name)
    reader.days((*ORDERS, None)[len(content) % 4], lambda *_: None)


def mutate(data: bytes, most: int, seed: int) -> bytes:
    """Random bytes seldom leave a file well formed, so half of the time a whole token is swapped for an odd one."""
    rng = random.Random(seed)
    tokens = list(TOKEN.finditer(data, 1))
    if rng.random() < 0.5 or not tokens:
        return atheris.Mutate(data, most)
    start, end = rng.choice(tokens).span()
    replacement = rng.choice(tokens)[0] if rng.random() < 0.3 else rng.choice(ODD).encode()
    return (data[:start] + replacement + data[end:])[:most]


def seeds(target: str) -> list[tuple[str, str]]:
    if target == "trees":
        return TREE_SEEDS + [(f"t.{suffix}", written(format, TREE).decode()) for format, suffix in EXPORTS.items()]
    return MENTION_SEEDS if target == "mentions" else [(NAMES[0], text) for text in DATE_SEEDS]


def main(target: str, corpus: str, *options: str) -> None:
    read = {"mentions": mentions, "trees": trees, "dates": dates}[target]

    def run(data: bytes) -> None:
        with suppress(InputError):
            read(NAMES[data[0] % len(NAMES)] if data else NAMES[0], data[1:])

    logging.disable()
    for suffix in ("txt", "sgm"):
        Path(FOLDER.name, f"d.{suffix}").write_text(TEXT)
    Path(corpus).mkdir(parents=True, exist_ok=True)
    for number, (name, text) in enumerate(seeds(target)):
        Path(corpus, f"seed-{number}").write_bytes(bytes([NAMES.index(name)]) + text.encode())
    atheris.Setup([sys.argv[0], corpus, "-timeout=10", "-max_len=8192", *options], run, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
