import numpy as np
import pytest
from msgspec.structs import replace

import ontograft
from ontograft import EventType, Ontology
from ontograft.analysis import metrics
from ontograft.stages.data import Batch, Known
from ontograft.stages.place._tree_arrays import TreeArrays
from tests.marked import record


@pytest.mark.parametrize("seed", range(20))
def test_expected_overlap_agrees_with_the_metric_on_random_trees(seed):
    rng = np.random.default_rng(seed)
    tree = Ontology(EventType(str(n), str(n), str(rng.integers(n)) if n else None) for n in range(seed + 1))
    belief = rng.dirichlet(np.ones(len(tree)))
    expected = [belief @ [np.mean(metrics.path_overlap(tree.path(a), tree.path(b))) for b in tree] for a in tree]
    arrays = TreeArrays(Known(tree, Batch([], np.empty((0, 2))), None))
    assert arrays.expected_overlap(belief[:, None])[:, 0] == pytest.approx(expected)


def test_a_flat_tree_stays_flat(example):
    tree = [{"parent": "Event", "child": type_} for type_ in {mention["type"] for mention in example.labelled}]
    project = ontograft.expand(example.pile, ontology=tree, labelled=example.labelled, settings={"new_parents": False})
    assert {proposal.parent for proposal in project.proposals} == {"Event"}


def test_a_deprecated_type_is_never_offered(project, example):
    tree = Ontology(replace(type_, deprecated=type_.id == "Disaster") for type_ in project.base.values())
    again = ontograft.expand(example.pile, ontology=tree)
    offered = {id for p in again.proposals for id in (p.parent, *dict(p.likely_parents), *dict(p.nearest))}
    assert "Crime" in offered
    assert "Disaster" not in offered | {answer.type for answer in again.assignments}


def test_a_missing_branch_gets_one_new_parent(example):
    dishes = ["fish", "potatoes", "onions", "chicken", "leeks", "carrots", "beans", "eggs"]
    pile = [record(f"The chef [{verb}] the {dish}.") for verb in ("fried", "baked", "boiled") for dish in dishes]
    pile += [mention for mention in example.pile if example.gold["types"].get(mention["id"]) in {"Flood", "Fraud"}]
    project = ontograft.expand(pile, ontology=example.tree, labelled=example.labelled, new_types=5, all_new=True)
    (parent,) = [proposal for proposal in project.proposals if proposal.children]
    assert parent.name in {"Cooking", "Cookery"}
    assert parent.size == 24
    assert sorted(project.ontology[id].name for id in project.ontology.children(parent.id)) == [
        "Baking",
        "Boiling",
        "Frying",
    ]


@pytest.mark.parametrize("parent", ["Class A", "Class B"])
def test_a_parents_definition_draws_a_new_type(parent):
    other = "Class B" if parent == "Class A" else "Class A"
    tree = [
        {"parent": "Event", "child": parent, "definition": "Food is cooked or otherwise prepared in a kitchen."},
        {"parent": "Event", "child": other, "definition": "A court or the police enforce the law."},
    ]
    tree += [{"parent": above, "child": f"{above}1", "definition": "The first kind."} for above in (parent, other)]
    tree += [{"parent": above, "child": f"{above}2", "definition": "The second kind."} for above in (parent, other)]
    pile = [record(f"The chef [fried] the {dish}.") for dish in ("fish", "potatoes", "onions", "chicken", "eggs")]
    (proposal,) = ontograft.expand(pile, ontology=tree, new_types=1, all_new=True).proposals
    assert proposal.parent == parent
