import pytest

from tests.marked import mention


@pytest.mark.parametrize(
    ("sentence", "headword", "family"),
    [
        ("They [Played] well.", "play", "play"),
        ("She [travelled] far.", "travel", "travel"),
        ("He was [fined].", "fine", "fine"),
        ("They [found] the key.", "find", "find"),
        ("The [withdrawals] began.", "withdrawal", "withdraw"),
        ("Ten were [laid off].", "lay off", "lay off"),
        ("The fair [took] place on Sunday.", "take place", "take place"),
        ("He had a heart [attack].", "heart attack", "heart attack"),
        ("Police [made an arrest].", "arrest", "arrest"),
        ("It was [xyzzed].", "xyzzed", "xyzzed"),
        ("公司宣布[裁员]", "裁员", "裁员"),
    ],
)
def test_headwords_and_families(services, sentence, headword, family):
    marked = mention(sentence)
    assert (services.dictionary.headword(marked), services.dictionary.family(marked)) == (headword, family)


def test_the_sentence_chooses_the_sense(services):
    sentences = [
        "Police [charged] him with the crime.",
        "The shop [charged] a high price.",
        "A [zork].",
    ]
    mentions = [mention(sentence) for sentence in sentences]
    accused, billed, unlisted = services.dictionary.likeliest(
        [m.trigger for m in mentions], services.encoder.triggers(mentions)
    )
    assert "charge" in accused.definition or "accuse" in accused.words
    assert "payment" in billed.definition
    assert unlisted is None
