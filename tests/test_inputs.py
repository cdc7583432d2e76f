import json
import random
import subprocess
import sys

import pytest

from ontograft.errors import InputError
from ontograft.update.inputs import Reading, read_inputs, read_pile

TREE = [
    {"id": "e", "name": "Event"},
    {"id": "a", "name": "Armed attack", "parent": "e"},
    {"id": "r", "name": "Raid", "parent": "e", "deprecated": True, "replaced_by": "a"},
    {"id": "NEW:0000001", "name": "Flood", "parent": "e", "new": True, "status": "accepted"},
]


def mention(number=0, **more):
    return {"text": f"They hit target {number}.", "start": 5, "end": 8, **more}


PILE = [mention()]


def labelled(*labels):
    return [mention(number, type=label) for number, label in enumerate(labels)]


def refusal(pile=PILE, ontology=TREE, examples=None, **options):
    with pytest.raises(InputError) as caught:
        read_inputs(pile, ontology, examples, Reading(**options))
    return str(caught.value)


def test_labels_become_ids():
    inputs = read_inputs([mention()], TREE, labelled("a", "ARMED_ATTACK", "Event > Flood", "Raid"), Reading())
    assert [example.type for example in inputs.labelled] == ["a", "a", "NEW:0000001", "a"]
    assert inputs.notes == ["Labels of a deprecated type went to its replacement (Raid to Armed attack)."]


def test_an_earlier_runs_types_are_known_now():
    flood = read_inputs([mention()], TREE, None, Reading()).master["NEW:0000001"]
    assert (flood.new, flood.status) == (False, None)


def test_types_in_the_pile_are_dropped_with_one_note():
    notes = []
    assert list(read_pile(labelled("x", "y"), Reading(), notes.append)) == list(
        read_pile([mention(0), mention(1)], Reading())
    )
    assert notes == ["Types in the pile were ignored (2 cases, the first: pile, record 1)."]


def test_missing_ids_depend_on_the_content_alone():
    records = [mention(number) for number in [*range(20), 3, 3]]
    first = read_pile(records, Reading())
    random.Random(0).shuffle(records)
    assert set(read_pile(records, Reading())) == set(first)
    assert len({m.id for m in first}) == 22


def test_an_id_may_not_repeat_across_the_piles_files(tmp_path):
    paths = [tmp_path / "a.jsonl", tmp_path / "b.jsonl"]
    for path in paths:
        path.write_text(json.dumps(mention(id="m")))
    assert refusal(paths).startswith(f"{paths[1]}:1: The id 'm' is repeated; it was first used at {paths[0]}:1.")


def test_refusals():
    assert "labelled, record 2: Type 'Flod' is not in the ontology" in refusal(examples=labelled("a", "Flod"))
    assert "Only the branch 'a' is in use" in refusal(examples=labelled("Flood"), root="a")
    assert "has no type" in refusal(examples=[mention()])
    assert "no labelled mentions" in refusal(examples=[])
    assert "The pile has no mentions" in refusal([])
    assert "no format 'owll'" in refusal(ontology=__file__, ontology_format="owll")


def test_skip_bad_reports_a_bounded_list():
    pile = [mention(), *(mention(end=99) for _ in range(40))]
    inputs = read_inputs(pile, TREE, labelled("a", "Flod"), Reading(skip_bad=True))
    assert (len(inputs.pile), len(inputs.labelled)) == (1, 1)
    assert inputs.notes[:2] == [
        "Skipped 41 bad records.",
        "Left out labelled, record 2: Type 'Flod' is not in the ontology.",
    ]
    assert len(inputs.notes) == 11
    assert "The text is empty" in refusal([mention(text="")], skip_bad=True)


@pytest.mark.parametrize(
    ("labels", "paths"),
    [
        (["Justice:Arrest-Jail", "Life:Die"], [["Justice", "Arrest-Jail"], ["Life", "Die"]]),
        (["transaction:transaction"], [["transaction", "transaction"]]),
        (["life.die.n/a", "life.die.drowning"], [["life", "die"], ["life", "die", "drowning"]]),
        (["灾害/意外-坍/垮塌", "组织关系-裁员"], [["灾害/意外", "坍/垮塌"], ["组织关系", "裁员"]]),
        (["Arrest-Jail", "Buy/Sell", "Die"], [["Arrest-Jail"], ["Buy/Sell"], ["Die"]]),
        (["MI:0001", "MI:0002"], [["MI:0001"], ["MI:0002"]]),
    ],
)
def test_labels_are_the_tree_when_none_is_given(labels, paths):
    inputs = read_inputs([mention()], None, labelled(*labels), Reading())
    tree = inputs.master
    assert [[tree[id].name for id in tree.path(example.type)] for example in inputs.labelled] == paths
    assert tree[tree.root].synthetic


def test_json_lines_and_a_table_load_no_format_library(example):
    script = (
        "import sys; from ontograft.update.inputs import *; read_inputs(sys.argv[1], sys.argv[2], None, Reading());"
        "print({'pyarrow', 'pyoxigraph', 'fastobo', 'openpyxl', 'yaml', 'sentencex'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, example.folder / "pile.jsonl", example.tree]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "set()\n"


def test_one_brat_folder_can_be_both_pile_and_labelled(tmp_path):
    (tmp_path / "a.txt").write_text("They hit it.")
    (tmp_path / "a.ann").write_text("T1\tRaid 5 8\thit\nE1\tRaid:T1\n")
    inputs = read_inputs(tmp_path, None, tmp_path, Reading())
    assert [m.trigger for m in (*inputs.pile, *inputs.labelled)] == ["hit", "hit"]
