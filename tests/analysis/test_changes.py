import csv
import io

import pytest
from kgcl_schema.grammar.parser import parse as parse_kgcl
from msgspec.structs import astuple

from ontograft.analysis.diff import Change, compare
from ontograft.errors import InputError
from ontograft.model.ontology import EventType, Ontology
from tests.formats.trees import edited, loaded, random_tree, randomly_edited, written

OLD = loaded(
    """id,name,parent,definition,synonyms,deprecated
E:1,Fault,,,,
E:2,Stop,E:1,It stops.,,
E:3,Leak,E:1,,seep|weep,
E:4,Drip,E:2,,,
E:5,Ooze,E:1,,,
E:6,Spill,E:3,,,
E:7,Noise,E:1,,,
E:8,Jam,E:1,,,true
E:9,Burst,E:3,,,
""",
    "csv",
)
NEW = edited(
    OLD,
    {
        "Stop": {"name": "=Halt", "definition": "It halts."},
        "Leak": {"synonyms": ("weep", "escape")},
        "Drip": {"parent": "Leak"},
        "Ooze": {"deprecated": True, "replaced_by": "Leak"},
        "Jam": {"deprecated": False},
        "Burst": {"other_parents": ("E:2",)},
    },
    [EventType("NEW:1", "Fire", "Fault", new=True), EventType("NEW:2", "Gas leak", "Leak", new=True)],
    without=["Spill", "Noise"],
)
CHANGES = compare(OLD, NEW, {"E:6": "E:5", "E:7": None}, {"NEW:2": "E:3"})


def output(changes, format):
    changes.write(format, out := io.BytesIO())
    return out.getvalue().decode()


def test_text():
    assert output(CHANGES, "text") == (
        """Added (1)
  Fire [NEW:1], under Fault [E:1]

Split off (1)
  Gas leak [NEW:2], from Leak [E:3], under Leak [E:3]

Renamed (1)
  Stop [E:2] is now =Halt

Redefined (1)
  =Halt [E:2]: "It halts.", was "It stops."

Moved (1)
  Drip [E:4]: from =Halt [E:2] to Leak [E:3]

Other parents (1)
  Burst [E:9]: gains =Halt [E:2]

Synonyms (1)
  Leak [E:3]: gains "escape"; loses "seep"

Retired (1)
  Ooze [E:5], replaced by Leak [E:3]

Restored (1)
  Jam [E:8]

Merged (1)
  Spill [E:6], into Leak [E:3]

Removed (1)
  Noise [E:7]
"""
    )


def test_the_table_leads_to_live_types_and_guards_formulas():
    assert list(csv.reader(io.StringIO(output(CHANGES, "ids")), delimiter="\t")) == [
        ["old_id", "old_name", "new_id", "new_name", "change"],
        ["E:2", "Stop", "E:2", "'=Halt", "renamed"],
        ["E:3", "Leak", "E:3", "Leak", "split"],
        ["E:3", "Leak", "NEW:2", "Gas leak", "split"],
        ["E:5", "Ooze", "E:3", "Leak", "retired"],
        ["E:6", "Spill", "E:3", "Leak", "merged"],
        ["E:7", "Noise", "", "", "removed"],
    ]


def test_no_changes():
    same = compare(NEW, NEW)
    assert not same
    assert [output(same, format).count("\n") for format in ("text", "kgcl", "ids")] == [1, 0, 1]
    with pytest.raises(InputError, match="text, kgcl, ids"):
        output(same, "owl")


def test_replacements_that_go_round_lead_nowhere():
    edits = {"Stop": {"deprecated": True, "replaced_by": "Ooze"}, "Ooze": {"deprecated": True, "replaced_by": "Stop"}}
    assert [row.new_id for row in compare(OLD, edited(OLD, edits)).relabellings()] == [None, None]


def test_a_name_links_types_whose_ids_were_made_anew():
    rows = compare(loaded("parent,child\nFault,leak\nFault,Bang", "csv"), OLD).relabellings()
    assert [astuple(row)[::2] for row in rows] == [
        ("Fault", "E:1", "same name"),
        ("leak", "E:3", "same name"),
        ("Bang", None, "removed"),
    ]


def test_a_name_cannot_steer_the_terminal():
    assert "is now a\\x1b[2J b\n" in str(compare(OLD, edited(OLD, {"Stop": {"name": "a\x1b[2J\nb"}})))


FORMATS = ["json", "tsv", "xlsx", "owl", "ttl", "skos", "obo", "obographs"]
NAMED = loaded("parent,child\nConflict,Conflict:Attack\nConflict,Workers' strike\nSale,007", "csv")


@pytest.mark.parametrize("tree", [NEW, loaded(written("obo", NEW)), loaded(written("ttl", NEW))])
@pytest.mark.parametrize("format", FORMATS)
def test_a_tree_and_its_export_are_the_same(tree, format):
    export = loaded(written(format, tree), format)
    assert [*compare(tree, export), *compare(export, tree)] == []


@pytest.mark.parametrize("tree", [OLD, NAMED, loaded("[Term]\nid: GO:1\nname: a")])
def test_exports_of_one_tree_are_the_same(tree):
    sides = [tree, *(loaded(written(format, tree), format) for format in FORMATS)]
    assert [change for old in sides for new in sides for change in compare(old, new)] == []


def test_changes_are_found_across_curies_and_iris():
    changes = compare(loaded(written("owl", edited(OLD))), NEW, {"E:6": "E:5"}, {"NEW:2": "E:3"})
    assert [change.kind for change in changes] == [change.kind for change in CHANGES]
    assert astuple(changes.relabellings()[-2])[::2] == ("http://example.org/e/6", "E:3", "merged")
    assert output(compare(OLD, loaded(written("ttl", NEW))), "kgcl") == output(CHANGES, "kgcl")


def test_a_branch_is_compared_with_the_same_branch():
    branch = edited(loaded(written("ttl", OLD), root="Leak"), {"Spill": {"name": "Flood"}})
    assert not compare(branch, loaded(written("ttl", branch)))
    assert list(compare(OLD, branch)) == [Change("renamed", "E:6", "Flood", ("Spill",), ("Flood",))]


def facts(tree):
    return {
        type_.id: {
            "name": type_.name,
            "parents": set(type_.parents),
            "definition": type_.definition,
            "synonyms": set(type_.synonyms),
            "retired": (type_.deprecated, type_.replaced_by),
        }
        for type_ in tree.values()
    }


def applied(script, tree):
    """The tree after each change that KGCL's own parser finds. A change that does not fit fails."""
    types = facts(tree)
    for change in parse_kgcl(script):
        if change.type == "NodeCreation":
            types |= facts(Ontology([EventType(change.about_node, change.name)]))
            continue
        type_ = types[getattr(change, "about_node", None) or change.subject]
        match change.type:
            case "NodeRename":
                assert type_["name"] == change.old_value.strip("'")
                type_["name"] = change.new_value.strip("'")
            case "PlaceUnder":
                assert change.object in types
                type_["parents"].add(change.object)
            case "RemoveUnder":
                type_["parents"].remove(change.object)
            case "NewTextDefinition" | "NodeTextDefinitionChange" | "RemoveTextDefinition":
                assert (type_["definition"] is None) == (change.type == "NewTextDefinition")
                type_["definition"] = change.new_value and change.new_value.strip("'")
            case "NewSynonym":
                type_["synonyms"].add(change.new_value)
            case "RemoveSynonym":
                type_["synonyms"].remove(change.old_value)
            case "NodeObsoletion" | "NodeObsoletionWithDirectReplacement":
                type_["retired"] = (True, change.has_direct_replacement or type_["retired"][1])
            case "NodeUnobsoletion":
                type_["retired"] = (False, None)
            case other:
                assert other == "NodeDeletion"
                del types[change.about_node]
    return types


@pytest.mark.parametrize("seed", range(0, 40, 2))
def test_random_changes_lead_from_old_to_new(seed):
    old = randomly_edited(random_tree(seed), seed)
    new = randomly_edited(old, seed + 1, remove=True)
    changes, expected = compare(old, new), facts(new)
    for id in expected.keys() & old.keys():
        if old[id].deprecated and new[id].deprecated:
            expected[id]["parents"] = set(old[id].parents)
    assert applied(output(changes, "kgcl"), old) == expected
    before = facts(old)
    differing = {id for id in before | expected if before.get(id) != expected.get(id)}
    assert {change.id for change in changes} == differing == {change.id for change in compare(new, old)}
    rows = changes.relabellings()
    assert {row.old_id for row in rows} >= old.keys() - new.keys()
    assert not any(new[row.new_id].deprecated for row in rows if row.new_id)
