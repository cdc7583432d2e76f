"""Makes a type's name of what a model or a concept says."""

from ontograft.llm.replies import first_line

MOST_CHARACTERS, MOST_WORDS = 60, 6


def last_part(text: str) -> str:
    """The first line after its last colon, since a model may repeat the path."""
    return " ".join(first_line(first_line(text).rpartition(":")[2]).split())


def hyphenated(text: str) -> str:
    return last_part(text).replace(" ", "-")


def is_name(text: str) -> bool:
    short = len(text) <= MOST_CHARACTERS and len(text.split()) <= MOST_WORDS
    # Brackets and quotes are the remains of a list or an object.
    return short and not set(text) & set('[]{}"') and text.isprintable() and any(char.isalnum() for char in text)
