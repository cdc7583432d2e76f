"""The options of a reading, and what it has to tell the user."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import get_args

from ontograft._util.progress import counted, log
from ontograft.errors import InputError
from ontograft.formats.dates import ORDERS, Dates
from ontograft.model.document import Document, file_label
from ontograft.model.mention import Sentence
from ontograft.model.recipe import Unit

# A long list of repairs hides the rest of a run's output.
_MOST_NAMED = 10
_MOST_OMISSIONS = 30
Tell = Callable[[str], object]


@dataclass(frozen=True)
class Reading:
    """How to read. `columns` maps one of ontograft's fields to the name that the file has for it.

    A record's `text` may be a list of columns. `usual_columns` apply where a file has them.
    """

    root: str | None = None
    skip_bad: bool = False
    format: str | None = None
    ontology_format: str | None = None
    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    language: str | None = None
    date_order: str | None = None
    encoding: str | None = None
    unit: Unit | None = "trigger"  # None lets the input decide
    catch_all: Sequence[str] = ()
    usual_columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.date_order is not None and self.date_order not in ORDERS:
            raise InputError(f"There is no date order {self.date_order!r}.", f"Choose from: {', '.join(ORDERS)}.")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(f"There is no encoding {self.encoding!r}.", "Give one such as cp1252 or utf-16.") from None
        if self.unit not in (None, *get_args(Unit)):
            raise InputError(f"There is no unit {self.unit!r}.", f"Choose from: {', '.join(get_args(Unit))}.")
        if self.unit == "trigger" and (self.further_text or self.catch_all):
            raise InputError("Several text columns, and catch-alls, are for whole records.", "Give --unit record.")

    @property
    def further_text(self) -> Sequence[str]:
        """A record's text columns after the first."""
        names = self.columns.get("text") or self.usual_columns.get("text", "")
        return () if isinstance(names, str) else names[1:]

    @property
    def base_language(self) -> str:
        """The language's code without a region, and English by default."""
        return re.split("[-_]", self.language or "en")[0].lower()


class Notices:
    """Notices that may recur, each kept once with a count and its first case."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def note(self, sentence: str, case: str = "") -> None:
        self._counts[sentence] += 1
        self._first.setdefault(sentence, case)

    def sentences(self) -> Iterator[str]:
        for sentence, times in self._counts.items():
            if not (case := self._first[sentence]):
                yield sentence
            else:
                cases = case if times == 1 else f"{times:,} cases, the first: {case}"
                yield f"{sentence.removesuffix('.')} ({cases})."


class Context(Notices):
    """What the readers of one job share."""

    def __init__(self, reading: Reading) -> None:
        super().__init__()
        self.reading = reading
        mapped = {**reading.usual_columns, **reading.columns}
        self.columns = tuple((field, name if isinstance(name, str) else name[0]) for field, name in mapped.items())
        self.unit = "record" if reading.further_text or reading.catch_all else reading.unit
        self.keeps_rows = False  # a mention gets the user's whole row, as a record always does
        self.rows: dict[Sentence, list[bytes]] = {}  # those of raw text, of which several may name one document
        self.positions = count()
        self.mapped_fields: set[str] = set()
        self.companions: set[Path] = set()  # files that were read as part of another
        self.file = ""  # the label of the file that is being read, if any
        self.documents: dict[str, Document] = {}  # by their names in this job
        self.record_files: dict[str, str] | None = None  # by id, in a job that keeps track of what came from where
        self._path: Path | None = None
        self._whole_documents: dict[str, Path | None] = {}  # the file of each that came with all its text
        self.raw: list[Sentence] | None = None  # where raw text goes, in a job that takes it
        self.dates: Dates | None = Dates()  # None in a job whose memory must not grow with its input
        self.task_spans: dict[object, set[object]] = {}  # what Label Studio's annotators have marked, by task
        self.omissions: set[str] | None = None  # what the input holds beside its mentions, in a conversion
        self.left_out = 0
        self._reasons: list[str] = []

    def bad(self, error: InputError, where: str = "") -> None:
        """Stop at a bad record, or leave it out if the user asked for that."""
        error = InputError(error.cause, error.remedy, error.where or where)
        if not self.reading.skip_bad:
            raise error from None
        self.left_out += 1
        if len(self._reasons) < _MOST_NAMED:
            self._reasons.append(f"Left out {error.where}: {error.cause}")

    def omit(self, what: str) -> None:
        if self.omissions is not None and len(self.omissions) < _MOST_OMISSIONS:
            self.omissions.add(what)

    def enter(self, path: Path | None) -> None:
        """What is read next comes from this file, or from none."""
        self._path, self.file = path and path.resolve(), file_label(path) if path else ""

    def name_document(self, given: str, named: bool = True) -> str:
        """The name of a whole document in the current file. No other file's document has it."""
        document = Document(given, self.file, named)
        names = chain(document.names(), (f"{given}~{number}" for number in count(2)))
        name = next(name for name in names if self._whole_documents.setdefault(name, self._path) == self._path)
        self.documents[name] = document
        return name

    def days(self) -> dict[str, int]:
        """Each date read so far, as written, with its day's ordinal. Those that cannot be read are left out."""
        return self.dates.days(self.reading.date_order, self.note) if self.dates else {}

    def check_columns(self) -> None:
        """Once all is read, a mapping that no file used must be a slip."""
        for name in sorted(self.reading.columns.keys() - self.mapped_fields):
            cause = f"--column {name}={self.reading.columns[name]} matches nothing in the input."
            raise InputError(cause, "Put ontograft's field first and the file's column second, as in text=Sentence.")

    def sentences(self) -> Iterator[str]:
        if self.left_out:
            yield f"Skipped {counted(self.left_out, 'bad record')}."
        yield from self._reasons
        if self.omissions:
            yield f"The conversion leaves out: {', '.join(sorted(self.omissions))}."
        yield from super().sentences()


@contextmanager
def job(reading: Reading, tell: Tell = log.warning) -> Iterator[Context]:
    """A context whose notices are told at the end."""
    context = Context(reading)
    yield context
    context.check_columns()
    for sentence in context.sentences():
        tell(sentence)


@contextmanager
def at(where: str) -> Iterator[None]:
    """Give a place to the errors that have none."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, error.remedy, error.where or where) from None
