import pytest

from ontograft.encoders.passages import LONGEST, Writer
from ontograft.model.mention import Mention
from tests.nn.small import small_bert


def mention(text, trigger):
    return Mention("m", text, text.index(trigger), text.index(trigger) + len(trigger))


def pieces(passage):
    bert = small_bert()
    markers = dict(zip(bert.markers, ["<T>", "<N>", "<D>", "<", ">"], strict=True))
    return [markers.get(id) or bert.tokenizer.id_to_token(id) for id in passage.ids]


def pooled(passage):
    return [[pieces(passage)[at] for at in part] for part in passage.parts]


@pytest.fixture
def writer():
    return Writer(small_bert())


def test_only_the_first_piece_of_each_trigger_word_is_pooled(writer):
    passage = writer.sentence(mention("Gangs ransacked through town.", "ransacked through"))
    assert pieces(passage) == ["[CLS]", "gangs", "ran", "##sack", "##ed", "through", "town", ".", "[SEP]"]
    assert pooled(passage) == [["ran", "through"]]


def test_the_concept_layout_is_the_papers(writer):
    passage = writer.concept(mention("She quit today.", "quit"), "Leave job", "A post is given up")
    assert " ".join(pieces(passage)) == "[CLS] she quit today . <T> quit <N> leave job <D> a post is given up [SEP]"
    assert passage.parts == ((2,), (8, 9), (11, 12, 13, 14, 15))


def test_the_description_is_shortened_before_the_sentence(writer):
    passage = writer.concept(mention("word " * 199 + "quit", "quit"), "Leave", "long " * 100)
    assert len(passage.ids) == LONGEST
    assert (pieces(passage).count("word"), pieces(passage).count("long")) == (199, 33)


def test_a_long_text_is_cropped_around_its_trigger(writer):
    far = mention("word " * 900 + "quit " + "more " * 900, "quit")
    for passage in (writer.sentence(far), writer.concept(far, "a", "b " * 99), writer.marked(far), writer.cloze(far)):
        assert len(passage.ids) == LONGEST
        assert pooled(passage)[0] == ["quit"]


def test_the_cloze_layout_marks_the_trigger_and_pools_the_mask(writer):
    passage = writer.cloze(mention("She quit.", "quit"))
    assert " ".join(pieces(passage)) == "[CLS] she < quit > . quit is a [MASK] event . [SEP]"
    assert pooled(passage) == [["quit"], ["[MASK]"]]


def test_special_tokens_in_a_text_stay_text(writer):
    passage = writer.concept(mention("[SEP] <T> [MASK] quit", "quit"), "<D>", "\u200b")
    assert [piece for piece in pieces(passage) if piece in ("[SEP]", "<T>", "[MASK]", "<D>")] == ["<T>", "<D>", "[SEP]"]
    assert all(passage.parts)
