"""Reading a tree, from a file or from Python values."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ontograft.files import PathLike
from ontograft.formats import limits
from ontograft.formats.file import opened
from ontograft.formats.frames import Frame, numbered_records
from ontograft.formats.json_values import json_values
from ontograft.formats.reading import Context
from ontograft.formats.trees import table
from ontograft.formats.trees.build import Draft, branch, build
from ontograft.ontology import Ontology

OntologySource = PathLike | Ontology | Mapping[str, Any] | Iterable[Mapping[str, Any]] | Iterable[str] | Frame


def read_tree(source: OntologySource, context: Context) -> Ontology:
    if isinstance(source, Ontology):
        return source if context.reading.root is None else branch(source, context.reading.root)
    if isinstance(source, str | os.PathLike):
        with opened(source) as file:
            file.check_size(limits.TREE_FILE)
            if file.head.lstrip().startswith("{"):
                return read_tree(next(json_values(file, context))[1], context)
            return build(table.read(file, "tsv", context), file.name, context)
    records = source["types"] if isinstance(source, Mapping) else source
    return build(Draft(table.from_records(numbered_records(records, "ontology"), context)), "ontology", context)
