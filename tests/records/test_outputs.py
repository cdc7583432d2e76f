"""The codebook and the data frames of a project of records."""

import re

import pandas as pd
import polars as pl
import pytest

from tests.test_codebook import codebook, markdown_lines, sections, word_lines


def test_the_codebook_shows_whole_records_and_can_leave_them_out(scheme):
    book, text = sections(scheme), codebook(scheme).decode()
    assert book.keys() == {"Contents", *(type_.name for type_ in scheme.ontology.values() if not type_.synthetic)}
    evidence = scheme.evidence("Flat tyre")
    lines = "\n".join(markdown_lines(book["Flat tyre"]))
    assert [e.id for e in evidence.typical if f"“{e.before}{e.trigger}{e.after}”" not in lines] == []
    assert (len(evidence.typical), re.findall("mention|trigger", text, re.IGNORECASE)) == (5, [])
    assert word_lines(codebook(scheme, "codebook-docx")) == markdown_lines(text)

    textless = "\n".join(markdown_lines(codebook(scheme, text=False).decode()))
    assert [record.id for record in scheme.pile + scheme.labelled if record.text[:30] in textless] == []
    assert sections(scheme, accepted=True).keys() == book.keys() - {proposal.name for proposal in scheme.proposals}


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_of_records_keeps_its_rows_and_gains_their_codes(scheme, incidents, library):
    rows = incidents[:40:5]
    given = pd.DataFrame(rows, index=list("hgfedcba")) if library is pd else pl.DataFrame(rows)
    typed, table = scheme.assign_frame(given, precision=0.9), scheme.assign_table(rows, precision=0.9)
    assert list(typed.columns) == list(table[0])
    assert typed[list(rows[0])].equals(given)
    for column in ("type_name", "score", "needs_review"):
        assert list(typed[column]) == [row[column] for row in table]

    assignments, proposals, trends = (scheme.frame(n, library.__name__) for n in ("assignments", "proposals", "trends"))
    assert list(zip(assignments["id"], assignments["text"], strict=True)) == [(r.id, r.text) for r in scheme.pile]
    assert all(map(pd.isna, assignments["trigger"]))
    assert list(proposals["size"]) == [proposal.size for proposal in scheme.proposals] != []
    assert sum(trends["count"]) == sum(answer.type is not None for answer in scheme.assignments)
