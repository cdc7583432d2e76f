"""Reading OBO 1.2 and 1.4."""

import io
import re
from collections.abc import Iterator
from typing import Any

import fastobo

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.file import File, with_line_feeds
from ontograft.formats.reading import Context
from ontograft.formats.trees.build import Node, ParsedTree
from ontograft.formats.trees.iris import OBO
from ontograft.model.ontology import Source

# fastobo sees only the lines that bear on a tree. It refuses the unknown tags, loose dates and loose references of
# older files, and panics at a comment line within a stanza.
_TAGS = "id|name|def|synonym|is_a|intersection_of|is_obsolete|replaced_by|idspace|import"
_PASSED_OVER = rf"^[ \t]*+(?:!|(?!(?:{_TAGS}):)[\w-]++:).*"
_OLDER_SYNONYM = re.compile(r"^[ \t]*+(?:exact|narrow|broad|related)_(?=synonym:)", re.MULTILINE)
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
# A quoted text may run over several lines. Its scope and references are not needed, and are often missing or loose.
_CLAUSES = re.compile(rf"^[ \t]*+(def|synonym):[ \t]*+({_QUOTED}).*|{_PASSED_OVER}", re.MULTILINE)


def read(file: File, context: Context) -> ParsedTree:
    text = with_line_feeds(file.text())
    places = (
        f"{file.name}:{number}" for number, line in enumerate(text.split("\n"), 1) if line.lstrip().startswith("[Term]")
    )
    try:
        frames = fastobo.iter(
            io.BytesIO(_CLAUSES.sub(_simplified, _OLDER_SYNONYM.sub("", text)).encode() + b"\n"), threads=1
        )
        header = frames.header()
        terms = limits.few_types(frame for frame in frames if isinstance(frame, fastobo.term.TermFrame))
        nodes = [_node(term, next(places, file.name)) for term in terms]
    except SyntaxError as error:
        remedy = 'Correct the line. A definition is written as def: "Text." [], and { and ! need a backslash.'
        raise InputError(f"This is not valid OBO: {error.msg}.", remedy, f"{file.name}:{error.lineno or 1}") from None
    prefixes = {prefix: f"{OBO}{prefix}_" for prefix in _prefixes(nodes)}
    prefixes |= {str(clause.prefix): str(clause.url) for clause in header if clause.raw_tag() == "idspace"}
    imports = [clause.raw_value() for clause in header if clause.raw_tag() == "import"]
    return ParsedTree(nodes, prefixes, Source("obo", text.encode()), imports)


def _simplified(clause: re.Match[str]) -> str:
    return f"{clause[1]}: {clause[2]} {'EXACT ' * (clause[1] == 'synonym')}[]" if clause[1] else ""


def _prefixes(nodes: list[Node]) -> Iterator[str]:
    ids = (id for node in nodes for id in (node.id, *node.parents))
    return (match[1] for id in ids if (match := re.match(r"(?!urn:)(\w+):(?!//)", id)))


def _node(frame: Any, where: str) -> Node:
    node = Node(_id(frame.id), "", where)
    defining_parents, synonyms = {}, []
    for clause in frame:
        match clause.raw_tag():
            case "name":
                node.name = node.name or clause.name.strip()
            case "def":
                node.definition = clause.definition.strip()
            case "synonym" if synonym := clause.synonym.desc.strip():
                synonyms.append(synonym)
            case "is_a":
                node.parents.setdefault(_id(clause.term), where)
            case "intersection_of" if clause.typedef is None:
                defining_parents[_id(clause.term)] = where
            case "is_obsolete":
                node.deprecated = clause.obsolete
            case "replaced_by":
                node.replaced_by = node.replaced_by or _id(clause.term)
    node.name, node.synonyms = node.name or node.id, tuple(synonyms)
    node.parents = node.parents or defining_parents
    return node


def _id(ident: Any) -> str:
    """An id without its escapes."""
    if isinstance(ident, fastobo.id.PrefixedIdent):
        return f"{ident.prefix}:{ident.local}"
    return str(ident.unescaped if isinstance(ident, fastobo.id.UnprefixedIdent) else ident)
