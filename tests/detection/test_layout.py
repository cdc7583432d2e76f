"""A text's layout changes nothing that is found, and a known refusal needs no model."""

import textwrap

import pytest

import ontograft
from ontograft.stages.services import Services

REPORT = "The driver said that the truck had not crashed on the bridge. A leak was not found, but the tank exploded."


@pytest.mark.parametrize("case", [str, str.upper])
def test_wrapping_and_capitals_change_no_trigger(case):
    def triggers(text):
        return [(mention.plain_trigger, mention.modality) for mention in ontograft.detect([{"text": text}])]

    expected = triggers(REPORT)
    assert {("crashed", "negated"), ("exploded", None)} <= set(expected)
    assert triggers(case(textwrap.fill(REPORT, 38))) == expected


@pytest.mark.parametrize(
    ("record", "language", "cause"),
    [
        ({"text": "Der Kran fiel um."}, "de", "English only"),
        ({"text": "起重机倒了。"}, None, "reads English"),
        ({"text": "起重机倒了。", "trigger": "倒"}, None, "reads English"),
    ],
)
def test_another_language_is_refused_before_the_encoder_is_loaded(monkeypatch, record, language, cause):
    monkeypatch.setattr(Services, "encoder", property(lambda _: pytest.fail("The encoder was loaded.")))
    with pytest.raises(ontograft.InputError, match=cause):
        ontograft.expand([record], language=language, unit="trigger")
