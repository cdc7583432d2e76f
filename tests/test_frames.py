import pandas as pd
import polars as pl
import pytest

from ontograft import InputError


def test_a_pandas_frame_keeps_its_index_and_columns(project, example):
    given = pd.DataFrame(example.pile[:6], index=[9, 9, 4, 1, 0, 7]).assign(score=pd.Categorical(list("aabbcc")))
    before, typed = given.copy(), project.assign_frame(given)
    pd.testing.assert_frame_equal(typed.iloc[:, : given.shape[1]], before.rename(columns={"score": "input_score"}))
    pd.testing.assert_frame_equal(given, before)
    answers = project.assign(given)
    assert typed["type_id"].fillna("").tolist() == [answer.type or "" for answer in answers]
    assert typed["score"].tolist() == [answer.score for answer in answers]


@pytest.mark.parametrize("library", [pd, pl])
def test_raw_rows_are_repeated_for_their_triggers(project, library):
    texts = ["Someone stole a van. Police arrested them.", "Yes.", "A man was assaulted."]
    given = library.DataFrame({"text": texts, "document": ["d"] * 3, 5 if library is pd else "5": [1, 2, 3]})
    typed = project.assign_frame(given.set_axis(list("xyz")) if library is pd else given)
    assert isinstance(typed, library.DataFrame)
    assert list(typed["type_path"]) == ["Crime > Theft", "Justice > Arrest", "Crime > Assault"]
    assert list(typed["trigger"]) == ["stole", "arrested", "assaulted"]
    assert list(typed.index if library is pd else typed["5"]) == (list("xxz") if library is pd else [1, 1, 3])
    assert list(project.assign_frame(given[1:2]).columns) == list(typed.columns)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_projects_results_are_frames(project, library):
    assignments, proposals, trends = (project.frame(name, library) for name in ("assignments", "proposals", "trends"))
    assert type(assignments).__module__.startswith(library)
    assert list(zip(assignments["id"], assignments["score"], strict=True)) == [
        (answer.id, answer.score) for answer in project.assignments
    ]
    assert list(zip(proposals["type_name"], proposals["size"], strict=True)) == [
        (proposal.name, proposal.size) for proposal in project.proposals
    ]
    assert sum(trends["count"]) == sum(answer.type is not None for answer in project.assignments)


def test_a_wrong_choice_names_the_right_ones(project):
    with pytest.raises(InputError, match="assignments, proposals, trends"):
        project.frame("types")
    with pytest.raises(InputError, match="assign_table"):
        project.assign_frame([{"text": "It broke."}])
