"""Coding schemes as they are published, and lists that only look like them."""

import random
from contextlib import suppress

import openpyxl
import pytest
from openpyxl.styles import Alignment

from ontograft.errors import InputError

LINKS = {"Damage": [], "Crack": ["Damage"], "Hairline": ["Crack"], "Dent": ["Damage"], "Delay": [], "Queue": ["Delay"]}
DEPTHS = [0, 1, 2, 1, 0, 1]
LEVELS = "Damage,Crack,Hairline\nDamage,Dent,\nDelay,Queue,\n"


def lines(template, marks):
    return "".join(template.format(mark, name) + "\n" for mark, name in zip(marks, LINKS, strict=True))


CODES = ["1", "11", "111", "12", "2", "21"]
SCHEMES = {
    "leaves.csv": "Category,Subcategory,Name\nDamage,Crack,Hairline\nDamage,,Dent\nDelay,,Queue\n",
    "leaves_first.csv": "Title,Group,Subgroup\nHairline,Damage,Crack\nDent,Damage,\nDelay,,\nQueue,Delay,\n",
    "leaf_repeats.csv": "L1,L2,L3,Label\nDamage,Crack,Hairline,Hairline\nDamage,Dent,,Damage.Dent\nDelay,Queue,,\n",
    "category.csv": "Name,Category\nCrack,Damage\nDamage,\nQueue,Delay\nDent,Damage\n",
    "domains.csv": "Domain,Family,Event\n" + LEVELS,
    "groups.csv": "Fault Group,Fault Subgroup,Fault Type\n" + LEVELS,
    "divided.csv": "Hazard,Sub-hazard,Sub-sub-hazard\n" + LEVELS,
    "ordinals.csv": "Primary,Secondary,Tertiary\n" + LEVELS,
    "tiers.csv": "Cause tier 1,Cause tier 2,Cause tier 3\n" + LEVELS,
    "codes.csv": "Code,Title\n" + lines("{},{}", CODES),
    "described.csv": "Code,Description\n" + lines("{},{}", ["01", "010", "0101", "011", "02", "020"]),
    "padded.csv": "code,name\n" + lines("{},{}", [100, 110, 111, 120, 200, 210]),
    "dotted.csv": "id,label\n" + lines("{},{}", ["D", "D.1", "D.1.1", "D.10", "E", "E.1"]),
    "numbers.csv": "Level,Name\n" + lines("{},{}", DEPTHS),
    "numbers_and_serials.csv": "id,Depth,Name\n" + lines("{},{}", [f"{n},{d + 1}" for n, d in enumerate(DEPTHS, 8)]),
    "indented.csv": "Name,Definition\n" + lines("{}{},x", ["\u00a0 " * depth for depth in DEPTHS]),
    "dashes.csv": "Name,Definition\n" + lines("{}{},x", ["", "- ", "-- ", "- ", "", "- "]),
    "named_codes.csv": "Fault code,Fault title\n" + lines("{},{}", CODES),
    "staircase.csv": "Name,,\n" + lines('{}"{}",', ["," * depth for depth in DEPTHS]),
    "lettered.txt": "```\n" + lines("{}\u00a0{}", ["A.", "A.1", "A.1.1", "A.2", "B.", "B.1"]) + "```\n",
    "colons.txt": lines("{}: {}", CODES),
    "titled.txt": "Fault codes\n" + lines("{} - {}", CODES),
    "headless.tsv": lines("{}\t{}", CODES),
    "sections.txt": lines("{} {}", ["1", "1.1", "1.1.1", "1.2", "2", "2.1"]),
    "codes.json": dict(zip(CODES, LINKS, strict=True)),
    "word.txt": lines("{}\t{}", ["1.", "a.", "i.", "b.", "2.", "a."]),
    "harvard.txt": lines("{} {}", ["I.", "A.", "(1)", "B.", "II.", "A."]),
    "point_zero.txt": lines("{}\t{}", ["1.0", "1.1", "1.1.1", "1.2", "2.0", "2.1"]),
    "word_bullets.txt": lines("{}\t{}", ["\uf0b7", "o", "\uf0a7", "o", "\uf0b7", "o"]),
    "headings.txt": lines("{}{}", ["", "- ", "  - ", "- ", "", "- "]),
    "table.md": "# Faults\n\n| Parent | Child |\n|:--|--:|\n| **Damage** | Crack |\n"
    "| Crack | Hairline |\n| Damage | Dent |\n"
    "\n## More\n\nParent | Child\n--- | ---\nDelay | Queue\n\n| Version | By |\n|-|-|\n| 2 | QA |\n",
    "self.csv": "id,name,parent\n" + lines("{0[0]},{1},{0[1]}", ["aa", "ba", "cb", "da", "ee", "fe"]),
}


@pytest.mark.parametrize("name", SCHEMES)
def test_each_scheme_gives_the_same_tree(files, name):
    expected = {type_: parents for type_, parents in LINKS.items() if (name, type_) != ("category.csv", "Hairline")}
    assert files.links(name, SCHEMES[name]) == expected


def test_a_workbook_may_indent_or_merge_its_cells(files):
    book = openpyxl.load_workbook(path := files.workbook("t.xlsx", S=[["Name", "Definition"], *zip(LINKS)]))
    for row, depth in enumerate(DEPTHS, 2):
        book.active.cell(row, 1).alignment = Alignment(indent=depth)
    book.save(path)
    assert files.links(path) == LINKS
    rows = [["Parent", "Child"], ["Damage", "Crack"], [None, "Dent"], ["Crack", "Hairline"]]
    more = [["Parent", "Child", "Definition"], ["Delay", "Queue", "People wait."]]
    assert files.links(files.workbook("t.xlsx", ["A2:A3"], Damage=rows, Delay=more)) == LINKS


def test_spaces_after_commas_leave_the_indentation(files):
    rows = "".join(f"{'  ' * depth}{name}, Some words.\n" for name, depth in zip(LINKS, DEPTHS, strict=True))
    assert files.links("t.csv", "Name, Definition\n" + rows) == LINKS


def test_levels_under_other_headings_are_asked_for(files):
    assert "--column levels=" in files.refusal(files.tree, "t.csv", "What,How,Detail\n" + LEVELS)
    assert files.links("t.csv", "What,How,Detail\n" + LEVELS, columns={"levels": "what, how, detail"}) == LINKS
    table = "Category,Subcategory,Detail\n" + LEVELS
    files.tree("t.csv", table)
    assert "read from 'Category', 'Subcategory', and not from 'Detail'" in files.notes
    assert "t.csv:5: Rows with the same" in files.refusal(files.tree, "t.csv", table + "Damage,Crack,Split\n")


def test_codes_are_the_leaves_of_themes(files):
    links = files.links("t.csv", "Theme,Subtheme,Code\nWork,Pay,Late wages\nWork,Pay,Fines\n")
    assert links == {"Work": [], "Pay": ["Work"], "Late wages": ["Pay"], "Fines": ["Pay"]}


@pytest.mark.parametrize("order", ["outline", "numeric", "shuffled"])
def test_four_levels_of_codes(files, order):
    """The shape of the OIICS event codes: 537 rows, each under the code that is one digit shorter."""
    rng = random.Random(0)
    codes = list("1234567")
    while len(codes) < 536:
        if len(code := rng.choice(codes) + rng.choice("0123456789")) <= 4 and code not in codes:
            codes.append(code)
    codes.append("9999")
    codes.sort(key={"outline": str, "numeric": int, "shuffled": lambda _: rng.random()}[order])
    tree = files.tree("t.csv", "code,title\n" + "".join(f'{code},"Kind {code[-1]}, n.e.c."\n' for code in codes))
    assert {code: tree[code].parent for code in codes} == {c: c[:-1] if c[:-1] in codes else tree.root for c in codes}
    assert (len(tree), max(len(tree.path(code)) for code in codes)) == (538, 4)


@pytest.mark.parametrize(
    "ids",
    [
        range(1, 130),
        sorted(map(str, range(1, 30))),
        [1, 2, 3, 5, 8, 10, 11, 12],
        [3, 17, 170, 522, 610],
        range(100, 125),
        [f"E{n}" for n in range(1, 14)],
        ["fire", "firearm", "flood"],
        [1, 2, 10, 11],
    ],
)
def test_serial_numbers_are_no_hierarchy(files, ids):
    assert not any(files.links("t.csv", "id,name\n" + "".join(f"{id},Kind {id}\n" for id in ids)).values())
    assert "flat list" in files.notes


def test_options_settle_whether_codes_nest(files):
    assert not any(files.links("t.csv", SCHEMES["codes.csv"], columns={"parent": ""}).values())
    assert not any(files.links("t.txt", SCHEMES["colons.txt"], columns={"parent": ""}).values())
    assert files.links("t.csv", "id,name\nF,Fire\nFA,Arson\n", ontology_format="codes")["Arson"] == ["Fire"]


def test_capitals_before_a_short_name_are_its_code(files):
    assert files.tree("t.txt", "CRK: Crack\nDNT: Dent\n")["DNT"].name == "Dent"
    assert files.tree("t.txt", "CRACK: A wall splits.\nDENT: Metal bends.\n")["DENT"].definition == "Metal bends."


def test_a_blank_parent_is_reported(files):
    assert files.links("t.csv", "Parent,Child\nDamage,Crack\n,Dent\n")["Dent"] == []
    assert "without a parent was read as a top type" in files.notes


def test_attributes_are_no_levels(files):
    table = "Name,Level,Injury type,New\nCrack,3,none,2019\nDent,1,none,2021\n"
    assert files.links("t.csv", table) == {"Crack": [], "Dent": []}


@pytest.mark.parametrize(
    "text",
    [
        "Crack: A wall, or a floor, splits.\nDent: Metal bends.\n",
        "- Crack – A wall, or a floor, splits.\n- Dent – Metal bends.\n",
        "Crack - A wall, or a floor, splits.\nDent - Metal bends.\n",
        "1. Crack\nA wall, or a floor, splits.\n2. Dent: Metal bends.\n",
        "Crack\n    A wall, or a floor, splits.\nDent: Metal bends.\n",
        "C1: Crack: A wall, or a floor, splits.\nD1: Dent: Metal bends.\n",
    ],
)
def test_a_definition_is_no_type(files, text):
    definitions = {type_.name: type_.definition for type_ in files.tree("t.txt", text).values() if not type_.synthetic}
    assert definitions == {"Crack": "A wall, or a floor, splits.", "Dent": "Metal bends."}


@pytest.mark.parametrize(
    "names",
    [
        ["Theft/Loss", "Hit/Run", "Theft"],
        ["Cuts, burns and stings", "Theft, petty"],
        ["E. coli outbreak", "C. difficile outbreak", "Misc. illness"],
        ["Fall - same level", "Fall - from height"],
    ],
)
def test_names_keep_their_punctuation(files, names):
    assert list(files.links("t.txt", "\n".join(names))) == names


def test_paths_with_a_slash_or_colon_are_reported(files):
    for text in ("Damage/Crack\nDamage/Dent\n", "Damage: Crack\nDamage: Dent\n"):
        assert files.links("t.txt", text) == {"Damage": [], "Crack": ["Damage"], "Dent": ["Damage"]}
        assert "read as paths" in files.notes


def test_a_comma_separates_parents_only_where_each_is_a_type(files):
    table = 'name,parent\nTheft,\nDamage,\nBreak-in,"Theft, damage"\nCut,"Cut, Burn"\nBurn,"Cut, Burn"\n'
    links = files.links("t.csv", table)
    assert (links["Break-in"], links["Burn"]) == (["Theft", "Damage"], ["Cut, Burn"])


@pytest.mark.parametrize("name", ["t.txt", "t.md", "t.yaml", "t.obo", "t.json", "t.ttl", "t.conf", "t.csv"])
def test_a_merge_conflict_is_refused(files, name):
    text = "Damage\n<<<<<<< HEAD\nCrack\n=======\nDent\n>>>>>>> theirs\n"
    assert f"{name}:2: The line is a marker of a merge conflict" in files.refusal(files.tree, name, text)


_PIECES = [
    *["name", "code", "level", "category", "subcategory", "parent", "definition", "Crack", "Dent"],
    *["1", "11", "1.1", "1.0", "a.", "i.", "A.1", "(b)", "0", "o", "-", "|", "/", ".", "#", '"'],
    *[",", ",", "\n", "\n", "\n", "\t", " ", ": ", "|-|-|", "It is so."],
]


@pytest.mark.parametrize("suffix", ["csv", "txt", "md"])
def test_any_text_gives_a_sound_tree_or_a_refusal(files, suffix):
    rng = random.Random(suffix)
    headers = ["", "", "code,name\n", "level,name\n", "group,subgroup,name\n", "code,category,description\n"]
    read = 0
    for _ in range(400):
        with suppress(InputError):
            tree = files.tree(f"t.{suffix}", rng.choice(headers) + "".join(rng.choices(_PIECES, k=rng.randint(1, 14))))
            assert all(type_.id and type_.name.strip() for type_ in tree.values())
            read += 1
    assert read > 100


@pytest.mark.parametrize(
    "text", ["Our codes\n\nDamage\n  Crack\nDelay\n", "Our codes\n1. Damage\na. Crack\n2. Delay\n"]
)
def test_a_line_that_may_be_a_title_is_reported(files, text):
    assert "Our codes" in files.links("a.txt", text)
    assert "If it is a title, start it with #" in files.notes
    assert files.links("a.txt", "# " + text) == {"Damage": [], "Crack": ["Damage"], "Delay": []}
    assert "title" not in files.notes
    files.links("a.txt", "Damage\n  Crack\n\nDelay\n")
    assert not files.notes
