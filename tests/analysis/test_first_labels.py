import ontograft
from ontograft import actions
from tests.marked import mention, record

TREE = [{"parent": "Event", "child": name} for name in ("Catastrophe", "Election", "Theft")]
TOWNS = ["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine"]
TEMPLATES = ["A [hurricane] reached {}.", "{} [elected] a mayor.", "Cooks in {} [baked] bread."]


def test_without_labels_words_come_first_and_an_answer_types_later_mentions():
    pile = [record(template.format(town)) for template in TEMPLATES for town in TOWNS * 2]
    project = ontograft.expand([m | {"text": f"{m['text']} {n}"} for n, m in enumerate(pile)], ontology=TREE)
    queue = project.queue()
    assert queue[0].kind == "word"
    assert len({question.key for question in queue}) == len(queue)
    (question,) = [question for question in queue if "“hurricane”" in question.title]
    project.edit(next(answer.action for answer in question.answers if answer.label == "Catastrophe"))
    assert project.assign([record("Two [hurricanes] hit the coast.")])[0].type == "Catastrophe"

    for _ in TEMPLATES:
        if (question := project.queue(1)[0]).kind == "word":
            project.edit(question.answers[0].action)
    assert isinstance(project.queue(1)[0].answers[0].action, actions.Accept)
    assert project.assign([record("Voters [elected] a judge.")])[0].type == "Election"


def test_with_labels_no_word_comes_before_the_proposals(project):
    assert project.queue(1)[0].kind == "proposal"


def test_a_proposal_is_no_kind_of_a_root_that_the_tree_never_named():
    tree = [{"parent": "Crime", "child": "Theft"}, {"parent": "Politics", "child": "Election"}]
    pile = [record(f"Cooks in {town} [baked] bread.") for town in TOWNS]
    project = ontograft.expand(pile, ontology=tree, new_types=1, all_new=True)
    assert project.queue(1)[0].title == "Is Baking a new type at the top of the tree?"


def test_an_answer_counts_as_a_label_when_the_stages_are_fitted_again():
    tree = [{"parent": "Event", "child": name} for name in ("Code 17", "Election", "Flood")]
    templates = ["Police in {} [arrested] a man.", *TEMPLATES[1:]]
    project = ontograft.expand([record(text.format(town)) for text in templates for town in TOWNS], ontology=tree)

    def sorted_as_known():
        later = [mention("Guards [apprehended] one of the men."), mention("She [baked] a cake.")]
        return project.pipeline.predict(project.pipeline.represent(later)).sorting.is_known.tolist()

    project.retype([next(m.id for m in project.pile if m.trigger == "arrested")], "Code 17", alike=True)
    assert sorted_as_known() == [False, False]
    project.add([record(f"The people of {town} have [elected] a judge.") for town in TOWNS])
    assert sorted_as_known() == [True, False]
