"""ACE 2005: events in .apf.xml, whose inclusive offsets count the .sgm file with its tags removed."""

import re
from collections.abc import Iterator

from ontograft.errors import InputError
from ontograft.formats import limits, xml_files
from ontograft.formats.fields import as_number
from ontograft.formats.file import File
from ontograft.formats.mentions.documents import companion_text, document
from ontograft.formats.mentions.offsets import Passage, Span
from ontograft.formats.reading import Context, at


def read(file: File, context: Context) -> Iterator[tuple[str, Passage]]:
    root = xml_files.parse(file.content(limits.RECORD), file.name)
    name = re.sub(r"(\.apf)?\.xml$", "", file.path.name, flags=re.IGNORECASE)
    source = companion_text(file, [file.path.with_name(f"{name}.sgm")], f"{name}.sgm", context)
    xml_files.note_omissions(root, context, event_mention_argument="arguments", entity="entities", relation="relations")
    spans = []
    for event in root.iter("event"):
        type_ = ":".join(filter(None, (event.get("TYPE"), event.get("SUBTYPE"))))
        for mention in event.iter("event_mention"):
            if (anchor := mention.find("anchor/charseq")) is None:
                context.bad(InputError("The event mention has no anchor.", "Add it.", mention.attrib["where"]))
                continue
            with at(where := anchor.attrib["where"]):
                start, last = as_number(anchor.get("START"), "START"), as_number(anchor.get("END"), "END")
            spans.append(Span(start, None if last is None else last + 1, anchor.text, type_, mention.get("ID"), where))
    passage = document(re.sub(r"<[^<>]*>", "", source), spans, name, context)
    # The corpus holds each document once for every pass of annotation, and reading two would count it twice.
    passage.unique_ids = True
    yield file.name, passage
