"""How to read a file, and how large it may be."""

from typing import Literal

from pydantic import ConfigDict, Field, field_validator

from bicmine.errors import LimitError
from bicmine.parameters import Strict

InputFormat = Literal[
    "auto",
    "tsv",
    "csv",
    "semicolon",
    "spaces",
    "xlsx",
    "soft",
    "series_matrix",
    "gct",
    "arff",
    "mtx",
    "parquet",
    "h5ad",
]


class ReadOptions(Strict):
    """Each is needed only where the file itself leaves the matter open."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    input_format: InputFormat = Field(
        "auto", description="The file's format. auto recognises it from the content."
    )
    encoding: str | None = Field(
        None, description="The text encoding, such as utf-8, cp1252 or shift_jis."
    )
    header_line: int | None = Field(
        None, ge=0, description="The line of a table that names its columns; 0 if there is none."
    )
    id_column: str | None = Field(
        None, description="The name or number of the column of ids; 0 if there is none."
    )
    ignore_columns: list[str] = Field(
        [], description="Columns that are not samples, by name or number."
    )
    keep_columns: list[str] = Field(
        [], description="Columns that are samples, though they look like annotation."
    )
    sheet: str | None = Field(None, description="The name or number of a workbook's sheet.")
    samples_in_rows: bool = Field(False, description="Rows are samples and columns are genes.")
    genes_in_rows: bool = Field(
        False, description="In ARFF or h5ad, the instances or observations are genes."
    )
    missing_values: list[str] = Field(
        [], description="Words that mark a missing cell, besides NA, NaN, null and the like."
    )
    decimal: Literal["auto", "point", "comma"] = Field(
        "auto", description="The decimal mark. With point 1,046 is 1046; with comma it is 1.046."
    )

    @field_validator("encoding")
    @classmethod
    def _is_a_text_encoding(cls, encoding: str | None) -> str | None:
        try:
            b"text".decode("utf-8" if encoding is None else encoding, "replace")
        except (LookupError, ValueError):
            raise ValueError("is not a known text encoding, such as utf-8 or cp1252") from None
        return encoding


class Limits(Strict):
    max_unpacked_bytes: int = Field(4 * 10**9, ge=1, description="A file's size once unpacked.")
    max_genes: int = Field(2_000_000, ge=1, description="Genes in a matrix.")
    max_samples: int = Field(50_000, ge=1, description="Samples in a matrix.")
    max_cells: int = Field(
        500_000_000, ge=1, description="Cells in a dense matrix, or entries in a sparse one."
    )

    def check_bytes(self, size: int) -> None:
        self._check("max_unpacked_bytes", size, "bytes once unpacked")

    def check_shape(
        self, rows: int, columns: int, samples_in_rows: bool, cells: int | None = None
    ) -> None:
        """`cells` is given for a sparse matrix."""
        self._check("max_genes", columns if samples_in_rows else rows, "genes")
        self._check("max_samples", rows if samples_in_rows else columns, "samples")
        self._check("max_cells", rows * columns if cells is None else cells, "cells")

    def _check(self, name: str, count: int, unit: str) -> None:
        if count > (limit := getattr(self, name)):
            turn = ", set samples_in_rows if its columns are genes," if unit == "samples" else ""
            raise LimitError(
                f"the file has more than {limit:,} {unit}. Use a part of it{turn} or raise the "
                f"limit {name}"
            )
