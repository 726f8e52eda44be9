"""Tables whose columns have types: Parquet files, data frames and arrays."""

from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from bicmine.errors import InputError
from bicmine.readers.columns import NO_IDS, choose_columns, names_ids
from bicmine.readers.numbers import CellError, NumberReader, as_lines
from bicmine.readers.options import ReadOptions
from bicmine.readers.packing import Source
from bicmine.readers.table import Table, add_annotation

_HEAD_ROWS = 20


def read_parquet(source: Source, options: ReadOptions) -> Table:
    import polars as pl

    content = source.whole()
    try:
        scan = pl.scan_parquet(content, glob=False, hive_partitioning=False)
        n_rows, schema = scan.select(pl.len()).collect().item(), scan.collect_schema()
        n_values = sum(dtype.is_numeric() for dtype in schema.values())
        source.limits.check_shape(n_rows, max(1, n_values - 1), options.samples_in_rows)
        notes = orjson.loads(pl.read_parquet_metadata(content).get("pandas", "{}"))
        index = [name for name in notes.get("index_columns", []) if isinstance(name, str)]
        frame = scan.collect()
        names = [n for n in index if n in schema] + [n for n in schema if n not in index]
        arrays = [_from_polars(frame[name]) for name in names]
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"{source.name} is cut off or damaged, and cannot be read as Parquet. Copy it again"
        ) from None
    return _read_columns("parquet", names, arrays, options, first_is_index=bool(index))


def read_memory(data: Any, options: ReadOptions) -> Table:
    library = type(data).__module__.partition(".")[0]
    if library == "anndata":
        from bicmine.readers.h5ad import from_anndata

        return from_anndata(data, options)
    if library == "polars":
        arrays = [_from_polars(column) for column in data.get_columns()]
        return _read_columns("frame", data.columns, arrays, options, first_is_index=False)
    if hasattr(data, "columns") and hasattr(data, "index"):
        return _read_pandas(data, options)
    try:
        values = data.tocsr(copy=True) if hasattr(data, "tocsr") else _as_floats(data)
    except (TypeError, ValueError) as error:
        raise InputError(f"a matrix must be a table of numbers ({error})") from None
    if values.ndim != 2:
        raise InputError(f"a matrix has genes and samples: 2 dimensions, not {values.ndim}")
    return Table("array", values, None, None, options.samples_in_rows)


def _as_floats(data: Any) -> NDArray[np.float64]:
    if np.iscomplexobj(data):
        raise TypeError("these are complex")
    if hasattr(data, "mask") and hasattr(data, "filled"):
        data = data.astype(np.float64).filled(np.nan)
    return np.asarray(data, np.float64)


def _read_pandas(frame: Any, options: ReadOptions) -> Table:
    from pandas.api.types import is_numeric_dtype

    def array(series: Any) -> NDArray[Any]:
        if is_numeric_dtype(series.dtype):
            return np.asarray(series.to_numpy(np.float64, na_value=np.nan))
        return np.asarray(series.to_numpy(object, na_value=None))

    def label(key: Any) -> str:
        return " ".join(map(str, key)).strip() if isinstance(key, tuple) else str(key)

    names = [label(name) for name in frame.columns]
    arrays = [array(series) for _, series in frame.items()]
    has_id_column = bool(arrays) and (arrays[0].dtype == object or names_ids(names[0]))
    if frame.index.name is None and frame.index.dtype.kind in "iu" and has_id_column:
        return _read_columns("frame", names, arrays, options, first_is_index=True)
    index = np.array([label(key) for key in frame.index], object)
    names.insert(0, str(frame.index.name or ""))
    return _read_columns("frame", names, [index, *arrays], options, first_is_index=True)


def _from_polars(column: Any) -> NDArray[Any]:
    import polars as pl

    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        return np.asarray(column.cast(pl.Float64).to_numpy())
    if column.dtype.is_nested():
        return np.full(len(column), "list", object)
    return np.asarray(column.cast(pl.String).to_numpy(), object)


def as_text(array: NDArray[Any]) -> list[str]:
    """Cells as a table would show them; a missing one is empty."""
    return ["" if cell is None or cell != cell else _text(cell) for cell in array.tolist()]


def _text(cell: Any) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def _read_columns(
    format: str,
    names: list[str],
    arrays: list[NDArray[Any]],
    options: ReadOptions,
    first_is_index: bool,
) -> Table:
    if not arrays or not len(arrays[0]):
        raise InputError("the table is empty")
    texts = (at for at, array in enumerate(arrays) if array.dtype == object)
    id_at = 0 if first_is_index or names_ids(names[0]) else next(texts, NO_IDS)
    head = [list(row) for row in zip(*(as_text(a[:_HEAD_ROWS]) for a in arrays), strict=True)]
    columns = choose_columns(names, head, options, usual_id=id_at)
    numbers = NumberReader(options)
    values = np.empty((len(columns.values), len(arrays[0])))
    for row, at in zip(values, columns.values, strict=True):
        try:
            is_text = arrays[at].dtype == object
            row[:] = numbers.read(as_lines(as_text(arrays[at]))) if is_text else arrays[at]
        except CellError as error:
            reason = f"in row {error.position + 1}, {error.reason}"
            raise InputError(reason, column=names[at]) from None
    ids = None if columns.id is None else as_text(arrays[columns.id])
    table = Table(format, values.T, ids, [names[at] for at in columns.values])
    table.samples_in_rows, table.hints = options.samples_in_rows, numbers.hints
    table.id_column = None if columns.id is None else names[columns.id] or None
    table.columns_set_aside = columns.set_aside()
    for at in columns.aside if options.samples_in_rows else ():
        add_annotation(table.sample_annotations, names[at], as_text(arrays[at]))
    return table
