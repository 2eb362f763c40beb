"""Parquet."""

from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from verify.reading.batch import BATCH_ROWS, MAX_BYTES, Batch, check_row_count, find_column, malformed, too_large


def batches(file: BinaryIO, wanted: Sequence[str]) -> Iterator[Batch]:
    try:
        table = pq.ParquetFile(file)
        metadata = table.metadata
        check_row_count(metadata.num_rows)
        if sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups)) > MAX_BYTES:
            raise too_large("is too big once unpacked")
        header = table.schema_arrow.names
        names = [header[find_column(header, name, "The file")] for name in wanted]
        start = 1
        for part in table.iter_batches(BATCH_ROWS, columns=list(dict.fromkeys(names)), use_threads=False):
            yield Batch(header, [_values(part[name]) for name in names], "row", range(start, start + len(part)))
            start += len(part)
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise malformed("The file starts as Parquet but cannot be read as Parquet. It may be cut off.") from None


def _values(column: Any) -> list[Any]:
    values: list[Any] = column.to_pylist()
    if pa.types.is_decimal(column.type):
        number = float if column.type.scale > 0 else int
        return [None if value is None else number(value) for value in values]
    return values
