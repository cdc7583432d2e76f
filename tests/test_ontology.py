import pytest

from ontograft.errors import InputError
from ontograft.model.ontology import EventType, Ontology, Source, name_words

BASE = "http://example.org/e#"
TREE = Ontology(
    [
        EventType("top", "Event"),
        EventType(f"{BASE}C17", "Cell_death", "top"),
        EventType("sale", "Sale", "top"),
        EventType("sale-other", "Other", "sale"),
        EventType("death-other", "Other", f"{BASE}C17"),
        EventType("old", "Sale", "top", deprecated=True),
    ],
    {"e": BASE},
)


def test_walking():
    assert list(TREE.descend()) == ["top", f"{BASE}C17", "death-other", "sale", "sale-other", "old"]
    assert (TREE.path("top"), TREE.path("sale-other")) == ((), ("sale", "sale-other"))


@pytest.mark.parametrize("label", [f"{BASE}C17", "e:C17", "C17", "cell death", "CellDeath", "Event/Cell-death"])
def test_a_type_is_found_however_it_is_named(label):
    assert TREE.find(label) == f"{BASE}C17"


def test_a_shared_name_needs_its_path_unless_one_bearer_is_deprecated():
    assert (TREE.find("Sale:Other"), TREE.find("Sale")) == ("sale-other", "sale")
    with pytest.raises(InputError, match="Use an id: sale-other, death-other"):
        TREE.find("Other")


@pytest.mark.parametrize(
    ("types", "message"),
    [
        ([EventType("a", "A"), EventType("a", "B", "a")], "Two types have the id"),
        ([EventType("a", "A"), EventType("b", "B")], "2 roots"),
        ([EventType("a", "A"), EventType("b", "B", "c"), EventType("c", "C", "b")], "does not lead up"),
    ],
)
def test_only_a_tree_is_accepted(types, message):
    with pytest.raises(InputError, match=message):
        Ontology(types)


def test_growing_keeps_the_fingerprint_of_the_given_types():
    assert TREE.grown([EventType("n", "New", "top", new=True)]).fingerprint() == TREE.fingerprint()
    assert TREE.grown([EventType("n", "New", "top")]).fingerprint() != TREE.fingerprint()


def test_numbers_in_use_include_those_outside_the_branch():
    types = [EventType("NEW:0000002", "A"), EventType("RENEW:0000050", "B", "NEW:0000002")]
    assert Ontology(types).last_number("NEW", BASE) == 2
    assert (
        Ontology(types, source=Source("owl", f"<{BASE}0000009> a owl:Class .".encode())).last_number("NEW", BASE) == 9
    )


def test_the_words_of_a_name():
    assert name_words("DNAMethylation_of.cell-wall") == ["DNA", "Methylation", "of", "cell", "wall"]
