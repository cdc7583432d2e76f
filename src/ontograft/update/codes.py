"""The codes of a sheet as people type them, and the catch-alls among them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from ontograft.errors import InputError
from ontograft.formats.labels import spelling
from ontograft.model.ontology import Ontology

NO_CATCH_ALL = "none"
_VAGUE = (
    r"(?:others?|misc(?:ellaneous)?|unspecified|unknown|unclassified|unclassifiable|nonclassifiable|uncategori[sz]ed"
    r"|n\.? ?e\.? ?c|n\.? ?o\.? ?s|not (?:elsewhere classified|otherwise specified))"
)
# The whole name, or its last part as in "Fall, n.e.c.". "Other exertions" names a kind of event, and is none.
_CATCH_ALL = re.compile(
    rf"(?:^(?:all )?|[,:(/–-] *){_VAGUE}(?:\W+(?:or |and )?{_VAGUE})*\W*(?:please specify\W*)?$", re.IGNORECASE
)
_BETWEEN_CODES = re.compile(r"[;|\n]|,| [/+&] | and ")


def catch_alls(tree: Ontology, named: Sequence[str]) -> set[str]:
    """The types that the user has named as catch-alls, or else those whose names say so."""
    if not named:
        return {id for id, type_ in tree.items() if type_.parent and _CATCH_ALL.search(type_.name)}
    try:
        return {tree.find(name) for name in named if name.lower() != NO_CATCH_ALL}
    except InputError as error:
        raise InputError(f"--catch-all: {error.cause}", error.remedy) from None


def usual_spellings(codes: Iterable[str]) -> dict[str, str]:
    """For each code, the commonest of the ways in which it was typed."""
    counts, usual = Counter(codes), dict[str, str]()
    for code in sorted(counts, key=lambda code: (-counts[code], code)):
        usual.setdefault(spelling(code), code)
    return {code: usual[spelling(code)] for code in counts}


def two_codes(cell: str, is_code: Callable[[str], bool]) -> InputError | None:
    """The error for a cell that lists several codes."""
    for separator in dict.fromkeys(_BETWEEN_CODES.findall(cell)):
        parts = [part.strip() for part in cell.split(separator) if part.strip()]
        if len(parts) > 1 and all(map(is_code, parts)):
            cause = f"The cell holds several codes: {' and '.join(map(repr, parts))}."
            return InputError(cause, "Keep the one that fits best, or leave the cell blank.")
    return None
