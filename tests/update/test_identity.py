"""What `add` and `forget` take for the same document, row or mention."""

import csv
import json
import shutil

import pytest

import ontograft
from ontograft import InputError
from tests.marked import record
from tests.states import contents, exported, state, types_of

JUNE = "The river flooded the lower lane overnight. Police arrested Odile Quillfeather at the harbour."
JULY = "A fire gutted the bakery on Sunday. Thieves stole two bicycles from the school."
FILLER = " Crews rescued four sailors from a sinking trawler. Workers marched through the town square."
NARRATIVES = [
    "A welder fell from a ladder and broke his wrist.",
    "Acid splashed on a cleaner and burned her arm.",
    "A forklift struck a packer in the loading bay.",
    "A saw cut the thumb of Odile Quillfeather in the mill.",
    "Slipped on ice.",
    "Slipped on ice.",
]
LATER = ["A dog bit a courier at the gate.", "Fumes from a boiler sickened two clerks.", "Slipped on ice."]


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content)
        else:
            with path.open("w", newline="") as stream:
                writer = csv.DictWriter(stream, list(content[0]))
                writer.writeheader()
                writer.writerows(content)
        return path

    return write


def numbered(texts, **columns):
    return [{"id": number, "text": text} | columns for number, text in enumerate(texts, 1)]


def documents(project):
    texts = {}
    for mention in project.pile:
        if mention.document:
            texts.setdefault(mention.document, set()).add(mention.text)
    return {name: " ".join(sorted(sentences)) for name, sentences in texts.items()}


def holds(folder, word):
    return any(word.encode() in content.lower() for content in contents(folder).values())


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(
    ("files", "names"),
    [
        (("june/report.txt", "july/report.txt"), ("report.txt", "june/report.txt", "july/report.txt")),
        (("june.csv", "july.csv"), ("1", "june.csv#1", "july.csv#1")),
    ],
)
def test_two_documents_with_one_name_stay_two(editable, folder, write, tmp_path, files, names, together):
    paths = [
        write(name, text if "txt" in name else numbered([text])) for name, text in zip(files, (JUNE, JULY), strict=True)
    ]
    paths = [path.parent if path.suffix == ".txt" else path for path in paths]
    for batch in [paths] if together else paths:
        editable.add(batch)
    given, june, july = names
    assert {name: "flooded" in text for name, text in documents(editable).items()} == {june: True, july: False}
    assert editable.add(paths).mentions == 0
    with pytest.raises(InputError, match=f"{july}, {june}"):
        editable.forget(given)
    editable.forget(june)
    assert set(documents(editable)) == {july}
    assert not holds(folder, str(tmp_path).lower())


def test_documents_with_one_name_are_counted_apart(editable, write):
    for month, place in [("june", "the mill and the church"), ("july", "two farms near a quarry")]:
        editable.add(write(f"{month}/report.txt", f"The river flooded {place}."))
    assert editable.evidence("Flood").documents == 2


def test_a_file_that_is_overwritten_each_month_loses_no_month(editable, write):
    for text in (JUNE, JULY, JULY):
        editable.add(write("inbox/report.txt", text))
    assert {name: "flooded" in text for name, text in documents(editable).items()} == {
        "report.txt~1": True,
        "report.txt~2": False,
    }


@pytest.mark.parametrize("form", ["text", "row"])
def test_a_month_is_not_lost_to_a_next_one_that_reads_alike(editable, write, form):
    months = [f"A packer was hospitalized after he {what}." for what in ("fell from a ladder", "inhaled smoke")]
    for text in months:
        editable.add(write("new.csv", numbered([text])) if form == "row" else write("new.txt", text))
    assert sorted(documents(editable).values()) == months


def test_a_folder_within_a_folder_is_not_added_twice(editable, write, tmp_path):
    write("all/june/report.txt", JUNE)
    first = editable.add(write("all/july/report.txt", JULY).parent).mentions
    added = editable.add(tmp_path / "all")
    assert (added.repeated, len(editable.pile)) == (first, 227 + first + added.mentions)
    assert set(documents(editable)) == {"june/report.txt", "july/report.txt"}
    assert editable.add(shutil.move(tmp_path / "all", tmp_path / "moved")).mentions == 0
    assert editable.add(write("renamed.txt", JUNE)).mentions == 0


@pytest.mark.parametrize("form", ["text", "row", "mentions"])
def test_an_edited_document_replaces_its_earlier_version(editable, folder, write, form):
    def add(text):
        path = write("memo.csv", numbered([text])) if form == "row" else write("memo.txt", text)
        if form == "mentions":
            fields = ("id", "text", "start", "end", "document", "offset")
            lines = [json.dumps({key: getattr(m, key) for key in fields}) for m in ontograft.detect(path)]
            path = write("found.jsonl", "\n".join(lines))
        return editable.add(path)

    add(JUNE + FILLER)
    (rescue,) = (mention for mention in editable.pile if mention.trigger == "rescued" and mention.document)
    editable.retype(rescue.id, "Fire")
    size, redacted = len(editable.pile), (JUNE + FILLER).replace("Odile Quillfeather", "a man")
    add(redacted)
    assert (len(editable.pile), types_of(editable)[rescue.id], holds(folder, "quillfeather")) == (size, "Fire", False)
    assert all(redacted.startswith(m.text, m.offset) for m in editable.pile if m.document)
    assert add(redacted).mentions == 0


@pytest.mark.parametrize("content", [JULY, numbered([JUNE, JULY]), [{"text": JUNE}, {"text": JULY}]])
def test_a_document_that_came_as_mentions_is_known_again(editable, write, content):
    """Format 2 knew no more of a document than that."""
    path = write("memo.txt" if content is JULY else "memos.csv", content)
    size = editable.add(ontograft.detect(path, labelled=editable.labelled)).mentions
    assert [(added.mentions, added.repeated) for added in (editable.add(path), editable.add(path))] == [(0, size)] * 2


def test_documents_that_an_earlier_release_put_together_come_apart(editable, write):
    june, july = write("june/report.txt", JUNE), write("july/report.txt", JULY)
    editable.add([mention for path in (june, july) for mention in ontograft.detect(path, labelled=editable.labelled)])
    assert (editable.add(july).mentions, editable.add(june).mentions, editable.add([june, july]).mentions) == (0, 0, 0)
    assert sorted(("flooded" in text, "gutted" in text) for text in documents(editable).values()) == [(0, 1), (1, 0)]


def test_the_same_row_on_another_date_is_another_event(editable):
    row = record("The brook [flooded] the lane.") | {"id": "r7"}
    dates = [None, "2026-06-13", "13/06/2026", "2026-07-13", "2026-07-13"]
    assert [editable.add([row | {"date": date}]).mentions for date in dates] == [1, 0, 0, 1, 0]


def test_a_corrected_label_without_an_id_replaces_the_old_one(editable):
    for label in ("Storm", "Fire"):
        assert editable.add(labelled=[record("The barn [blazed] all night.", label)]).labelled == 1
    assert [mention.type for mention in editable.labelled if "blazed all" in mention.text] == ["Fire"]


def test_mentions_that_number_from_one_are_never_taken_for_edits(editable):
    for place in ("lane", "mill"):
        editable.add(
            [record(f"The brook [flooded] the {size} {place}.") | {"id": n} for n, size in enumerate(["old", "new"])]
        )
    assert len(editable.pile) == 231


@pytest.mark.parametrize("again", [False, True])
def test_a_later_date_order_supplies_the_dates(example, again):
    pile = [m | {"date": f"0{1 + n % 3}/0{4 + n % 2}/2026"} for n, m in enumerate(example.pile[:30])]
    project, dated = (ontograft.expand(pile, ontology=example.tree, date_order=order) for order in (None, "dmy"))
    assert project.overview().periods != dated.overview().periods
    assert project.add(pile if again else None, date_order="dmy").mentions == 0
    assert project.overview().periods == dated.overview().periods


@pytest.fixture(scope="module")
def coded(example, tmp_path_factory):
    rows = [
        {"id": m["id"], "text": m["text"], "type": m.get("type")} for m in example.labelled[::3] + example.pile[::9]
    ]
    folder = tmp_path_factory.mktemp("records") / "project"
    ontograft.expand(rows, ontology=example.tree, unit="record", out=folder)
    return folder


@pytest.fixture
def sheet(coded, tmp_path):
    """A project of records, to change."""
    return ontograft.load(shutil.copytree(coded, tmp_path / "sheet"))


def texts_of(project):
    return sorted(m.text for m in project.pile + project.labelled if m.text in NARRATIVES + LATER)


def test_records_that_number_from_one(sheet, write):
    june, july = write("june.csv", numbered(NARRATIVES)), write("july.csv", numbered(LATER))
    assert [sheet.add(path).mentions for path in (june, july, june, july)] == [6, 3, 0, 0]
    assert sheet.add(write("june.csv", numbered(["A crane tipped over.", *NARRATIVES]))).mentions == 1
    with pytest.raises(InputError, match=r"july\.csv#3, june\.csv#3"):
        sheet.forget("3")
    assert sheet.forget("july.csv#3").mentions == 1
    assert texts_of(sheet) == sorted(NARRATIVES + LATER[:2])


def test_records_without_ids_may_repeat(sheet, write):
    def add(name, texts):
        return sheet.add(write(name, [{"text": text} for text in texts])).mentions

    assert [add("june.csv", NARRATIVES), add("june.csv", NARRATIVES[::-1]), add("july.csv", LATER)] == [6, 0, 3]
    assert [add("july.csv", LATER), add("both.csv", [*NARRATIVES, *LATER, "Slipped on ice."])] == [0, 1]


@pytest.mark.parametrize("ids", ["INC-{}", "{}", None])
def test_an_edited_record_replaces_its_earlier_version(sheet, write, tmp_path, ids):
    def add(texts, witness):
        rows = [
            {"text": text, "witness": witness} | ({"id": ids.format(n)} if ids else {})
            for n, text in enumerate(texts, 1)
        ]
        return sheet.add(write("june.csv", rows))

    add(NARRATIVES, "Zyxworth")
    size = len(sheet.pile)
    added = add([text.replace("Odile Quillfeather", "a joiner") for text in NARRATIVES], "withheld")
    assert (added.mentions, added.repeated, len(sheet.pile)) == (1, 5, size)
    assert [holds(tmp_path / "sheet", word) for word in ("quillfeather", "zyxworth")] == [False, False]
    assert exported(sheet, "jsonl").count(b"withheld") == 6


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_record_follows_its_code(sheet, write, with_ids):
    def codes(*given):
        rows = [{"text": text, "type": code} for text, code in zip(NARRATIVES[3:], given, strict=True)]
        sheet.add(write("june.csv", [row | {"id": f"INC-{n}"} if with_ids else row for n, row in enumerate(rows, 7)]))
        return sorted(m.type or "" for m in sheet.pile + sheet.labelled if m.text in NARRATIVES)

    assert codes("", "Storm", "") == ["", "", "Storm"]
    assert codes("Assault", "Fire", "") == ["", "Assault", "Fire"]
    assert codes("Assault", "", "") == ["", "", "Assault"]
    before = state(sheet)
    assert (
        sheet.add(write("june.csv", [{"text": NARRATIVES[3]} | ({"id": "INC-7"} if with_ids else {})])).repeated
    ) == 1
    assert state(sheet) == before
