"""Reading OWL classes and SKOS concepts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from pyoxigraph import Literal, NamedNode, Triple

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.file import File
from ontograft.formats.reading import Context
from ontograft.formats.recognise import is_xml
from ontograft.formats.trees.build import Node, ParsedTree
from ontograft.formats.trees.iris import DEFINITION, OBO, OBO_IN_OWL, REPLACED_BY
from ontograft.formats.trees.rdf_syntax import DCTERMS, OWL, RDF, RDFS, SKOS, Document
from ontograft.model.ontology import Source, local_name

# For each field, the properties that give it, the best first.
NAME = (f"{SKOS}prefLabel", f"{RDFS}label")
DEFINITIONS = (DEFINITION, f"{SKOS}definition", f"{DCTERMS}description", f"{RDFS}comment", f"{SKOS}scopeNote")
SYNONYMS = (f"{SKOS}altLabel", *(f"{OBO_IN_OWL}has{scope}Synonym" for scope in ("Exact", "Related", "Narrow", "Broad")))
REPLACEMENTS = (REPLACED_BY, f"{DCTERMS}isReplacedBy")
DEPRECATED = (f"{OWL}deprecated", "http://cv.iptc.org/newscodes/ikos/retired")
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_XL_NAME, _XL_SYNONYM = f"{_SKOS_XL}prefLabel", f"{_SKOS_XL}altLabel"
_TEXTS = {*NAME, *DEFINITIONS, *SYNONYMS, _XL_NAME, _XL_SYNONYM}
# Where a label or a definition is a resource, these give its words.
_WORDING = (f"{_SKOS_XL}literalForm", f"{RDF}value")
_VALUES = {*_TEXTS, *_WORDING, *REPLACEMENTS, *DEPRECATED}
_EXPRESSION_PARTS = {f"{OWL}equivalentClass", f"{OWL}intersectionOf", f"{RDFS}subClassOf", f"{RDF}first", f"{RDF}rest"}
_BUILT_IN = {f"{OWL}Thing", f"{OWL}Nothing", f"{RDFS}Resource"}
_NOT_TYPES = (
    f"{SKOS}ConceptScheme",
    f"{SKOS}Collection",
    f"{SKOS}OrderedCollection",
    f"{RDFS}Datatype",
    f"{OWL}Restriction",
)
_BLANK = "_:"

Links = dict[str, dict[str, str]]


class _Graph:
    """The statements that bear on a tree."""

    def __init__(self, document: Document) -> None:
        self.members: Links = defaultdict(dict)  # of each rdf:type, with their places
        self.superclasses: Links = defaultdict(dict)
        self.broader: Links = defaultdict(dict)
        self.values: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
        self.imports: list[str] = []
        self._expression_parts: dict[tuple[str, str], list[str]] = defaultdict(list)
        text_resources = []
        for line, statement in document.statements():
            subject, target = statement.subject, statement.object
            if isinstance(subject, Triple) or isinstance(target, Triple):
                continue
            id = subject.value if isinstance(subject, NamedNode) else _BLANK + subject.value
            value = target.value if isinstance(target, NamedNode | Literal) else _BLANK + target.value
            property_ = statement.predicate.value
            if property_ in _TEXTS and not isinstance(target, Literal):
                text_resources.append((id, property_, value))
            elif property_ in _VALUES:
                self.values[id, property_].append((getattr(target, "language", None) or "", value.strip()))
            elif id.startswith(_BLANK) or value.startswith(_BLANK) or property_ == f"{OWL}intersectionOf":
                if property_ in _EXPRESSION_PARTS:
                    self._expression_parts[id, property_].append(value)
            elif isinstance(target, NamedNode) and id not in _BUILT_IN:
                self._link(id, property_, value, f"{document.name}:{line}")
        for id, property_, resource in text_resources:
            self.values[id, property_] += self.all(resource, _WORDING)[: limits.NESTING]

    def defining_classes(self, id: str) -> Iterator[str]:
        """The named classes of the intersections by which a class is defined."""
        waiting, seen = [id], {id}
        for node in waiting:
            for property_ in sorted(_EXPRESSION_PARTS):
                # Each list is read once, so that classes which share one take linear time.
                for part in self._expression_parts.pop((node, property_), ()):
                    if part.startswith(_BLANK) and part not in seen:
                        seen.add(part)
                        waiting.append(part)
                    elif property_ == f"{RDF}first" and not part.startswith(_BLANK) and part not in _BUILT_IN:
                        yield part

    def _link(self, id: str, property_: str, target: str, where: str) -> None:
        if property_ == f"{RDF}type":
            self.members[target].setdefault(id, where)
            if target in (f"{OWL}Class", f"{SKOS}Concept"):
                limits.check_types(len(self.members[target]))
        elif property_ == f"{RDFS}subClassOf" and target not in _BUILT_IN:
            self.superclasses[id].setdefault(target, where)
        elif property_ == f"{SKOS}broader":
            self.broader[id].setdefault(target, where)
        elif property_ == f"{SKOS}narrower":
            self.broader[target].setdefault(id, where)
        elif property_ == f"{OWL}imports":
            self.imports.append(target)

    def all(self, id: str, properties: Iterable[str]) -> list[tuple[str, str]]:
        return [pair for property_ in properties for pair in self.values.get((id, property_), ()) if pair[1]]

    def best(self, id: str, properties: Iterable[str], language: str) -> tuple[str, str]:
        """A language and a value: the language asked for, then none, then English, then any."""

        def rank(pair: tuple[str, str]) -> tuple[bool, bool, bool, bool]:
            tag = pair[0]
            return tag != language or not tag, _main(tag) != _main(language) or not tag, bool(tag), _main(tag) != "en"

        return min(self.all(id, properties), key=rank, default=("", ""))


def read(file: File, context: Context) -> ParsedTree:
    document = Document(file.content() if is_xml(file.head) else file.text().encode(), file.name)
    graph = _Graph(document)
    concepts = graph.members[f"{SKOS}Concept"] | _children(graph.broader)
    classes = graph.members[f"{OWL}Class"] | graph.members[f"{RDFS}Class"] or _children(graph.superclasses)
    others = {id for kind in _NOT_TYPES for id in graph.members[kind]}
    concepts, classes = ({id: at for id, at in ids.items() if id not in others} for ids in (concepts, classes))
    if not concepts and not classes:
        raise InputError("The RDF has no owl:Class and no skos:Concept.", "Give an OWL ontology or a SKOS scheme.")
    vocabulary, declared, links = ("owl", classes, graph.superclasses)
    if len(concepts) > len(classes) or (len(concepts) == len(classes) and not graph.superclasses):
        vocabulary, declared, links = ("skos", concepts, graph.broader)
    if vocabulary == "owl":
        # What has a superclass and no rdf:type is a class too.
        typed = {id for members in graph.members.values() for id in members}
        declared |= {id: at for id, at in _children(links).items() if id not in typed}
    if concepts and classes:
        context.note(f"The file has both classes and concepts, and was read as {vocabulary.upper()}.")
    # A parent that lacks only its rdf:type is still described here.
    described = {
        id: at
        for child in declared
        for id, at in links.get(child, {}).items()
        if id not in others and graph.all(id, NAME)
    }
    language = (context.reading.language or "").lower().replace("_", "-")
    tags: Counter[str] = Counter()
    nodes = []
    for id, where in (declared | {id: at for id, at in described.items() if id not in declared}).items():
        tag, name = graph.best(id, (NAME[0], _XL_NAME, *NAME[1:]), language)
        tags[tag] += bool(name)
        node = Node(id, name or local_name(id) or id, where)
        node.parents = {parent: at for parent, at in links.get(id, {}).items() if parent not in others}
        if vocabulary == "owl" and not node.parents:
            node.parents = dict.fromkeys(graph.defining_classes(id), where)
        node.definition = graph.best(id, DEFINITIONS, language or tag)[1]
        node.synonyms = tuple(
            text
            for other, text in graph.all(id, (*SYNONYMS, _XL_SYNONYM))
            if not (other and tag) or _main(other) == _main(tag)
        )
        node.deprecated = any(value.lower() not in ("false", "0") for _, value in graph.all(id, DEPRECATED))
        node.deprecated |= id in graph.members[f"{OWL}DeprecatedClass"]
        node.replaced_by = _expanded(graph.best(id, REPLACEMENTS, "")[1], document, declared) or None
        nodes.append(node)
    source = Source(
        vocabulary, document.content, language=tags.most_common(1)[0][0] or None, asked_language=language or None
    )
    return ParsedTree(
        nodes, {prefix: base for prefix, base in document.prefixes.items() if prefix}, source, graph.imports
    )


def _children(links: Links) -> dict[str, str]:
    return {child: next(iter(parents.values())) for child, parents in links.items()}


def _main(tag: str) -> str:
    return tag.partition("-")[0]


def _expanded(reference: str, document: Document, declared: dict[str, str]) -> str:
    """A replacement may be given as an IRI or as a CURIE."""
    prefix, _, local = reference.partition(":")
    iri = document.prefixes.get(prefix, f"{OBO}{prefix}_") + local
    return iri if iri in declared else reference
