"""Whether an English sentence says that its event did not happen, or only may."""

import re

from ontograft.model.mention import Mention, Modality

CUE_WORDS = 5  # words before the trigger, within its clause

_CLAUSE_BREAK = re.compile(r"[,;:.!?()—]|\b(?:but|and|although|when|while|after|because|until|which|who)\b")
_CUES: dict[Modality, re.Pattern[str]] = {
    "negated": re.compile(
        r"\b(?:no(?! (?:fewer|less|more|doubt))|not(?! only)|cannot|never|neither|nor|none|nobody|nothing|without"
        r"|fail(?:s|ed)? to|ruled out)\b|n['’]t\b"
    ),
    "possible": re.compile(
        r"(?<!\bin )(?<!\bon )(?<!\d )\bmay\b(?! \d)|\b(?:might|could|would|if|unless|whether"
        r"|possibl[ey]|potential(?:ly)?|suspected|alleged(?:ly)?"
        r"|(?:risk|danger|fears?|threat) of|(?:likely|expected|plans?|planned) to)\b"
    ),
}
_DENIED_AFTERWARDS = re.compile(
    r" (?:(?:was|were|is|are|did|has been) (?:not|never) (?:found|seen|detected|observed|occur|happen)"
    r"|(?:was|were) ruled out)\b"
)


def modality(mention: Mention) -> Modality | None:
    """By cue words, so a cue that is further off or unusual is missed."""
    after = re.sub(r"\s+", " ", mention.text[mention.end : mention.end + 100].lower())
    clause = _CLAUSE_BREAK.split(mention.text[max(0, mention.start - 100) : mention.start].lower())[-1]
    before = " ".join(clause.split()[-CUE_WORDS:])
    if _DENIED_AFTERWARDS.match(after):
        return "negated"
    return next((kind for kind, cue in _CUES.items() if cue.search(before)), None)
