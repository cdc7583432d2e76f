import io
import re

import docx
import pytest
from markdown_it import MarkdownIt

import ontograft
from ontograft.report.documents import Block, write_markdown, write_word


def codebook(project, format="codebook", **options):
    project.export(format, out := io.BytesIO(), **options)
    return out.getvalue()


def sections(project, **options):
    return dict(re.findall(r"^## (.+)\n((?:(?!^## ).*\n)*)", codebook(project, **options).decode(), re.MULTILINE))


def markdown_lines(markdown):
    """Each line as a reader sees it. Only bold may be markup."""
    lines = [token.children for token in MarkdownIt().enable("strikethrough").parse(markdown) if token.type == "inline"]
    assert {child.type for line in lines for child in line} <= {"text", "strong_open", "strong_close"}
    return ["".join(child.content for child in line) for line in lines]


def word_lines(content):
    return [paragraph.text for paragraph in docx.Document(io.BytesIO(content)).paragraphs if paragraph.text]


def test_each_type_has_what_a_coder_needs(project):
    book = sections(project)
    assert book.keys() == {"Contents", *(type_.name for type_ in project.ontology.values())}
    assault, evidence = book["Assault"], project.evidence("Assault")
    assert f"**Id:** Assault\n\n**Path:** Crime > Assault\n\n**Definition:** {evidence.type.definition}" in assault
    typical, borderline, confused = assault.split("### ")[1:]
    for part, examples in ((typical, evidence.typical), (borderline, evidence.borderline)):
        assert re.findall("“(.*)” †", part) == [f"{e.before}**{e.trigger}**{e.after}" for e in examples] != []
    assert "- Arrest: A suspect" in confused
    assert "- Crime" not in confused


def test_word_has_the_same_text_and_always_the_same_bytes(cli, saved, project, tmp_path):
    assert cli("export", saved, "--format", "codebook", "--out", tmp_path / "Book.DOCX").code == 0
    content = (tmp_path / "Book.DOCX").read_bytes()
    assert word_lines(content) == markdown_lines(codebook(project).decode())
    assert content == codebook(project, "codebook-docx")


def test_accepted_and_no_text_are_followed(folder):
    project = ontograft.load(folder)
    accepted, *undecided = (proposal for proposal in project.proposals if not proposal.children)
    project.accept(accepted.id)
    project.merge("Storm", "Fire")
    project.define("Theft", f"As in: {project.pile[0].text}")
    book = sections(project, accepted=True)
    assert book["No longer in use"].strip() == "- Storm: use Fire"
    assert accepted.name in book
    assert not [proposal.id for proposal in undecided if proposal.id in "".join(book.values())]
    assert sections(project, accepted=True, additions=True).keys() == {"Contents", accepted.name}
    textless = "\n".join(markdown_lines(codebook(project, text=False).decode()))
    assert not [mention.text for mention in project.pile + project.labelled if mention.text[:30] in textless]


@pytest.mark.parametrize(
    "text",
    [
        "<script>x</script> &amp; [a](b) ![c](d)",
        "*a* _b_ `c` ~~d~~ snake_case \\",
        "1. a",
        "- a",
        "> a",
        "# a #",
        "---",
    ],
)
def test_users_text_stays_text(text):
    blocks = [Block("heading", [text]), Block("paragraph", [text]), Block("item", [f"{text}\n\n    \x00"])]
    write_markdown(blocks, markdown := io.BytesIO())
    write_word(blocks, word := io.BytesIO())
    assert markdown_lines(markdown.getvalue().decode()) == word_lines(word.getvalue()) == [text, text, rf"{text} \x00"]
