"""CoNLL columns: a token a line with its tag last, in the IOB, IOE, IOBES or BILOU scheme."""

import re
from collections.abc import Iterator
from itertools import chain

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.file import File
from ontograft.formats.mentions.offsets import Passage, Span, from_tokens
from ontograft.formats.reading import Context

_TAG = re.compile(r"O|([BIESLU])(?:[-_](.+))?", re.IGNORECASE)


def read(file: File, context: Context) -> Iterator[tuple[str, Passage]]:
    tokens: list[str] = []
    spans: list[Span] = []
    inside = False
    documents = size = 0
    for number, line in chain(file.lines(), [(0, "")]):
        where = f"{file.name}:{number}"
        columns = line.strip().split("\t" if "\t" in line.strip() else None)
        if not columns or line.startswith("-DOCSTART-"):
            if spans:
                document = f"{file.path.name}#{documents}" if documents else None
                yield spans[0].where, from_tokens(tokens, spans, None, document)
            tokens, spans, inside, size = [], [], False, 0
            documents += bool(columns)
            continue
        tag = _TAG.fullmatch(columns[-1].strip()) if len(columns) > 1 else None
        if tag is None:
            if not line.startswith("#") and number > 1:
                remedy = "End each line with O or a tag such as B-Attack, and each sentence with an empty line."
                context.bad(InputError(f"The line's last column, {columns[-1][:40]!r}, is not a tag.", remedy, where))
            continue
        if (size := size + len(line)) > limits.RECORD:
            raise limits.too_large("The sentence", limits.RECORD, where)
        tokens.append(columns[0])
        position = (tag[1] or "O").upper()
        if position in "IEL" and inside and spans[-1].type == tag[2]:
            spans[-1].end = len(tokens)
        elif position != "O":
            spans.append(Span(len(tokens) - 1, len(tokens), type=tag[2], where=where))
        inside = position in "BI"
