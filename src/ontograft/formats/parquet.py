"""Records of a Parquet file, in and out. Needs the `parquet` extra."""

from collections.abc import Iterator
from itertools import chain, count, islice
from typing import Any, BinaryIO

from ontograft._util.extras import require
from ontograft.errors import InputError
from ontograft.formats import limits, typed_table
from ontograft.formats.file import File
from ontograft.formats.mentions import plain
from ontograft.formats.writing import Export

_MENTION_COLUMNS = {
    **dict.fromkeys(["id", "text"], "string"),
    **dict.fromkeys(["start", "end"], "int64"),
    **dict.fromkeys(["type", "type_name"], "string"),
    "score": "float64",
    "document": "string",
    "offset": "int64",
    **dict.fromkeys(["date", "source", "modality"], "string"),
}


def records(file: File) -> Iterator[tuple[str, dict[str, Any]]]:
    require("parquet", file.name)
    import pyarrow as pa
    import pyarrow.parquet as pq

    numbers = count(1)
    try:
        table = pq.ParquetFile(file.rewound(), buffer_size=limits.MEGABYTE, pre_buffer=False)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        limits.check_growth(file.size, sum(group.total_byte_size for group in groups), file.name)
        for batch in table.iter_batches(256, use_threads=False):
            for record in batch.to_pylist():
                yield f"{file.name}, row {next(numbers)}", record
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"The Parquet file is damaged: {error}", "Copy or write it again.", file.name) from None


def write(export: Export, stream: BinaryIO) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    records = (record | {"type_name": record.get("type_name", record.get("type"))} for record in plain.records(export))
    first = list(islice(records, 1))
    rows = chain(first, records)
    if first and "start" not in first[0]:
        # Whole records have the user's columns, whose types are known only after the last row.
        table = list(rows)
        return typed_table.write("parquet", lambda: table, (), stream)
    columns = (_MENTION_COLUMNS | {"trigger": "string"}).items()
    schema = pa.schema([(name, kind) for name, kind in columns if export.text or name not in ("text", "trigger")])
    with pq.ParquetWriter(stream, schema) as writer:
        while batch := list(islice(rows, 20_000)):
            writer.write_table(pa.Table.from_pylist(batch, schema))
    return None
