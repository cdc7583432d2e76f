"""The codes of a sheet as people type them, and the catch-alls among them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from ontograft._util.progress import counted
from ontograft.errors import InputError
from ontograft.formats.labels import spelling
from ontograft.formats.mentions.ids import Located
from ontograft.formats.reading import Context
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.store.spool import Spool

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


def reopen(known: list[Mention], tree: Ontology, pile: Spool, context: Context) -> list[Mention]:
    """Move the records under a catch-all to the pile, and return the others."""
    vague = catch_alls(tree, context.reading.catch_all)
    if reopened := [record for record in known if record.type in vague]:
        pile.extend(reopened)
        names = sorted({tree[record.type or ""].name for record in reopened})
        listed = ", ".join(map(repr, names[:5])) + ", …" * (len(names) > 5)
        context.note(
            f"{counted(len(reopened), 'record')} under {listed} were reopened, as if they had no code. "
            "--catch-all says which codes are catch-alls, and `--catch-all none` keeps every code."
        )
    return [record for record in known if record.type not in vague]


def respelt(examples: list[Located], coded: list[Located], context: Context) -> tuple[list[Located], list[Located]]:
    """Each code as it was most often typed. Without a tree, codes are checked against each other."""
    counts = Counter(located.mention.type for located in (*examples, *coded) if located.mention.type)
    usual = {spelling(code): code for code in sorted(counts, key=lambda code: (-counts[code], code), reverse=True)}
    errors = {code: two_codes(code, lambda part: spelling(part) in usual) for code in counts}

    def checked(stream: list[Located]) -> Iterator[Located]:
        for located in stream:
            if error := errors.get((code := located.mention.type) or ""):
                context.bad(error, located.where)
            else:
                yield located.with_type(usual[spelling(code)] if code else None)

    return list(checked(examples)), list(checked(coded))


def two_codes(cell: str, is_code: Callable[[str], bool]) -> InputError | None:
    """The error for a cell that lists several codes."""
    for separator in dict.fromkeys(_BETWEEN_CODES.findall(cell)):
        parts = [part.strip() for part in cell.split(separator) if part.strip()]
        if len(parts) > 1 and all(map(is_code, parts)):
            cause = f"The cell holds several codes: {' and '.join(map(repr, parts))}."
            return InputError(cause, "Keep the one that fits best, or leave the cell blank.")
    return None
