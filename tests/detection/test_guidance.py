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
    assert not unguided & {"heat", "wind"}
    guided = triggers("Heat illness", "Hailstorm", "Strong wind", "Transportation incidents")
    assert guided >= unguided | {"heat", "hail", "wind"}
    assert "truck" not in guided


def test_a_natural_process_is_found_though_the_tree_has_no_type_like_it():
    reports = [
        {"text": "A welder was hospitalized for dehydration."},
        {"text": "An arc flash burned the face of a man on a ladder."},
    ]
    triggers = {m.trigger for m in ontograft.expand(reports, ontology=[{"parent": "Event", "child": "Theft"}]).pile}
    assert triggers == {"hospitalized", "dehydration", "flash", "burned"}
