"""AnnData: observations are samples and variables are genes."""

import io
import warnings
from typing import Any

from bicmine.errors import InputError
from bicmine.readers.columns import locate
from bicmine.readers.frames import as_text
from bicmine.readers.options import ReadOptions
from bicmine.readers.packing import Source
from bicmine.readers.table import Table


def read_h5ad(source: Source, options: ReadOptions) -> Table:
    try:
        import anndata
        import h5py
    except ImportError:
        raise InputError("reading h5ad needs an extra: pip install 'bicmine[h5ad]'") from None

    content = source.whole()
    opened = io.BytesIO(content) if isinstance(content, bytes) else content
    try:
        with h5py.File(opened, "r") as file, warnings.catch_warnings(action="ignore"):
            _check(file, source, options)
            # Layers, graphs and embeddings can be many times the matrix, and are left unread.
            parts = {name: anndata.io.read_elem(file[name]) for name in ("X", "obs", "var")}
            for name in ("obs", "var"):
                parts[name] = _as_frame(parts[name], file)
            return from_anndata(anndata.AnnData(**parts), options)
    except InputError:
        raise
    except Exception as error:  # h5py and anndata raise many kinds for a damaged file
        raise InputError(
            f"{source.name} is cut off or damaged, and cannot be read as h5ad ({error})"
        ) from None


def from_anndata(data: Any, options: ReadOptions) -> Table:
    if data.X is None:
        raise InputError("the AnnData object has no matrix X")
    samples, genes = (data.var, data.obs) if options.genes_in_rows else (data.obs, data.var)
    ids = [str(name) for name in genes.index]
    if options.id_column is not None:
        at = locate(options.id_column, [str(name) for name in genes.columns], "id_column")[0]
        ids = _cells(genes.iloc[:, at])
    values = data.X if options.genes_in_rows else data.X.T
    values = values.tocsr(copy=True) if hasattr(values, "tocsr") else values
    table = Table("h5ad", values, ids, [str(name) for name in samples.index])
    table.id_column = options.id_column
    table.sample_annotations = {str(name): _cells(cells) for name, cells in samples.items()}
    return table


def _cells(series: Any) -> list[str]:
    return as_text(series.astype(object).to_numpy(na_value=None))


def _check(file: Any, source: Source, options: ReadOptions) -> None:
    """Refuse a file that is too large, or that would have us read other files of this machine."""
    import h5py

    def is_elsewhere(name: str, link: Any) -> bool | None:
        if isinstance(link, h5py.ExternalLink):
            return True
        item = file[name] if isinstance(link, h5py.HardLink) else None
        if not isinstance(item, h5py.Dataset):
            return None
        if name.partition("/")[0] in ("X", "obs", "var"):
            sizes.append(item.nbytes)
        return bool(item.external or item.is_virtual) or None

    sizes: list[int] = []
    if file.visititems_links(is_elsewhere):
        raise InputError(f"{source.name} refers to other files. Save it as one whole file")
    if not {"X", "obs", "var"} <= set(file):
        raise InputError(
            f"{source.name} is HDF5, but not AnnData with a matrix X. For Cell Ranger's output, "
            "zip the folder that holds matrix.mtx.gz"
        )
    matrix = file["X"]
    if isinstance(matrix, h5py.Dataset):
        shape, entries = matrix.shape, None
    else:
        shape = matrix.attrs.get("shape", matrix.attrs.get("h5sparse_shape"))
        entries = len(matrix["data"])
    source.limits.check_shape(int(shape[0]), int(shape[1]), not options.genes_in_rows, entries)
    source.limits.check_bytes(sum(sizes))


def _as_frame(part: Any, file: Any) -> Any:
    """Before version 0.7 a frame was a record array, with its categories under uns."""
    import anndata
    import pandas as pd

    if isinstance(part, pd.DataFrame):
        return part
    frame = pd.DataFrame(part)
    frame = frame.set_index(frame.columns[0])
    for name in frame.columns:
        if (key := f"uns/{name}_categories") in file:
            frame[name] = pd.Categorical.from_codes(frame[name], anndata.io.read_elem(file[key]))
    return frame
