import random

import pytest

from ontograft.update.matching import Item, Matcher


def rows(file, texts, ids):
    names = {
        "numbers": lambda n, text: str(n),
        "real": lambda n, text: f"INC-{text.split()[0]}",
        "none": lambda *_: None,
    }
    return [Item(text, names[ids](n, text), file, text, None, None, text) for n, text in enumerate(texts, 1)]


def matched(given, stored):
    matcher, pairs = Matcher(), {}
    for step in (matcher.same_by_name, matcher.same_by_content, matcher.edited):
        taken = set(pairs.values())
        pairs |= step([item for item in given if item not in pairs], [item for item in stored if item not in taken])
    return {new.value: old.value for new, old in pairs.items()}


@pytest.mark.parametrize("ids", ["numbers", "real", "none"])
@pytest.mark.parametrize("seed", range(20))
def test_a_sheet_that_is_sorted_extended_and_edited_is_known_again(ids, seed):
    rng = random.Random(seed)
    texts = [f"{100 + n} " + " ".join(f"w{rng.randrange(400)}" for _ in range(12)) for n in range(60)]
    old, new = texts[:30], texts[30 : 30 + rng.randrange(30)]
    expected = {text: text for text in old[3:]} | {text.rpartition(" ")[0] + " withheld": text for text in old[:3]}
    given = [*expected, *new]
    rng.shuffle(given)
    assert matched(rows("a/b/all.csv", given, ids), rows("a/b/all.csv", old, ids)) == expected
    assert matched(rows("a/b/july.csv", new, ids), rows("a/b/june.csv", old, ids)) == {}


def test_a_row_that_a_file_has_dropped_is_not_taken_for_an_edit_of_a_like_one():
    texts = [f"Case {n} was logged by clerk c{n} of ward w{n} in shift s{n}." for n in range(40)]
    texts[0], texts[-1] = (
        "A welder fell from a ladder and broke his wrist.",
        "A welder fell from a ladder and broke a rib.",
    )
    window = matched(rows("a/b/last.csv", texts[10:30] + texts[-1:], "none"), rows("a/b/last.csv", texts[:30], "none"))
    assert window == {text: text for text in texts[10:30]}


FORMULAS = [
    ("A packer was sent to hospital after breathing in smoke.", "A packer was sent to hospital after a heat stroke."),
    ("Slipped on ice.", "Slipped on ice outside the depot and broke a wrist."),
    (
        "Observers across Marsh County reported 4 inches of snow. Gusts made travel hard on open roads.",
        "Observers across Fell County reported 6 inches of snow. Gusts made travel hard on open roads.",
    ),
    (
        "A clerk slipped on ice in the car park and broke an ankle.",
        "A clerk slipped on ice in the car park and broke an arm.",
    ),
]


@pytest.mark.parametrize("first_id", ["1", "7", "001", "report-1"])
@pytest.mark.parametrize("pairs", [*([pair] for pair in FORMULAS), FORMULAS])
def test_next_months_rows_replace_none_that_follow_the_same_formula(pairs, first_id):
    months = [rows("a/b/new.csv", texts, "numbers") for texts in zip(*pairs, strict=True)]
    for month in months:
        month[0].name = first_id
    assert matched(*months) == matched(*months[::-1]) == {}


@pytest.mark.parametrize("name", ["a man", "[name]", "XXX", "", "Odile Quillfeather, aged 40,"])
def test_a_lone_row_that_is_redacted_cut_or_extended_is_an_edit(name):
    old = "A saw cut the thumb of Odile Quillfeather in the mill on Monday."
    new = old.replace("Odile Quillfeather", name)
    assert matched(rows("a/b/new.csv", [new], "numbers"), rows("a/b/new.csv", [old], "numbers")) == {new: old}
