import ontograft

REPORTS = [
    {"text": "A roofer collapsed at noon with heat exhaustion."},
    {"text": "The crew left the truck when the hail and the wind came."},
]


def triggers(*type_names):
    tree = [{"parent": "Event", "child": name} for name in type_names]
    return {mention.trigger for mention in ontograft.expand(REPORTS, ontology=tree).pile}


def test_the_tree_adds_the_nouns_of_its_own_field():
    unguided = triggers("Election", "Theft")
    assert "collapsed" in unguided
    assert not unguided & {"heat", "exhaustion", "wind"}
    guided = triggers("Heat illness", "Hailstorm", "Strong wind", "Transportation incidents")
    assert guided >= unguided | {"heat", "hail", "wind"}
    assert "truck" not in guided
