"""What every prompt is made with."""

from msgspec import Struct, json

from ontograft.model.mention import Mention

# Characters shown on each side of a trigger. Some servers silently drop what exceeds 4,000 tokens.
CONTEXT_CHARACTERS = 400


class Decoding(Struct, frozen=True):
    """`attempts` counts the tries at a usable reply. A setting that is None is not sent."""

    temperature: float = 0.0
    limit: int = 256
    attempts: int = 3
    top_p: float | None = None
    top_k: int | None = None
    presence_penalty: float | None = None
    # The answer is the first line, so a reply that is cut short after that line is whole.
    one_line: bool = False


HALTON_DECODING = Decoding(temperature=0.2, limit=32, attempts=1, one_line=True)
CONCEPTE_DECODING = Decoding(temperature=0.7, attempts=5, top_p=0.8, top_k=20, presence_penalty=1.5)


def quoted(value: object) -> str:
    """Users' text as JSON on one line, so that it can pose neither as a prompt's line nor as a chat template's tag."""
    text = json.format(json.encode(value), indent=0).decode()
    return text.translate({ord(char): f"\\u{ord(char):04x}" for char in "<\x85\u2028\u2029"})


def sentence(mention: Mention) -> str:
    """The mention's text, or where that is long the part around its trigger."""
    return mention.text if len(mention.text) <= 2 * CONTEXT_CHARACTERS else "".join(mention.excerpt(CONTEXT_CHARACTERS))


def shown(mention: Mention) -> str:
    return f"Sentence: {quoted(sentence(mention))}\nTrigger: {quoted(mention.trigger)}"
