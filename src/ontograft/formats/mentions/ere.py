"""Rich ERE: event hoppers in XML, whose offsets count the source file with its tags kept."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from ontograft.errors import InputError
from ontograft.formats import limits, xml_files
from ontograft.formats.fields import as_number
from ontograft.formats.file import File
from ontograft.formats.mentions.documents import companion_text, document
from ontograft.formats.mentions.offsets import Passage, Span
from ontograft.formats.reading import Context, at

_TAG = re.compile(r"</?(?:(a|img)\b|[A-Za-z?])[^<>]*>")


def read(file: File, context: Context) -> Iterator[tuple[str, Passage]]:
    root = xml_files.parse(file.content(limits.RECORD), file.name)
    stem = re.sub(r"(\.(rich_|light_)?ere)?\.xml$", "", file.path.name, flags=re.IGNORECASE)
    name = root.get("doc_id", stem)
    source = companion_text(file, _sources(file.path, [stem, Path(name).name]), f"{stem}.txt", context)
    xml_files.note_omissions(root, context, em_arg="arguments", entity="entities", relation="relations")
    spans: list[Span] = []
    for mention in root.iter("event_mention"):
        if (trigger := mention.find("trigger")) is None:
            context.bad(InputError("The event mention has no trigger.", "Add it.", mention.attrib["where"]))
            continue
        with at(where := trigger.attrib["where"]):
            start, length = as_number(trigger.get("offset"), "offset"), as_number(trigger.get("length"), "length")
        type_ = ":".join(filter(None, (mention.get("type"), mention.get("subtype"))))
        end = None if start is None or length is None else start + length
        spans.append(Span(start, end, trigger.text, type_, f"{name}:{mention.get('id', len(spans))}", where))
    # Blanks of the same length keep the offsets true and the markup out of the sentences.
    text = _TAG.sub(lambda tag: (" " if tag[1] else "\n") * len(tag[0]), source)
    yield file.name, document(text, spans, name, context)


def _sources(annotations: Path, names: list[str]) -> Iterator[Path]:
    """Beside the annotations, or in a `source` folder one or two levels up, where the releases keep them."""
    for name in dict.fromkeys(names):
        for folder in (".", "source/**", "../source/**", "../../source/**"):
            for path in sorted(annotations.parent.glob(f"{folder}/{glob.escape(name)}.*")):
                if path.name != annotations.name and path.suffix in (".txt", ".xml", ".sgm"):
                    yield Path(os.path.normpath(path))
