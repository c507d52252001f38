"""The rows of a text file as columns, parsed by pandas a block at a time."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, BinaryIO, TextIO

import numpy as np
import pandas as pd

from cvstudio.data.reading.cells import Cells
from cvstudio.data.reading.formats.dialect import Dialect
from cvstudio.data.reading.formats.threads import threaded_map

_WIDE = 200  # columns


def row_blocks(file: TextIO, lines: np.ndarray, size: int) -> Iterator[bytes]:
    """Whole rows, about `size` characters at a time. The rows start at `lines`, and the file is at the first."""
    line = lines[0]
    while block := file.read(size).encode():
        line += block.count(b"\n")
        later = lines[np.searchsorted(lines, line, side="right") :]
        block += "".join(islice(file, later[0] - line if len(later) else None)).encode()
        line = later[0] if len(later) else line
        yield block


def line_blocks(file: BinaryIO, skip_lines: int, size: int) -> Iterator[bytes]:
    for _line in range(skip_lines):
        file.readline()
    while block := file.read(size) + file.readline():
        yield block


@dataclass(frozen=True)
class Parser:
    dialect: Dialect
    width: int
    decimal: str
    gaps: list[str]  # among numbers
    as_text: set[int]
    varied: set[int]  # of those, the columns in which hardly a cell repeats, such as IDs and timestamps

    def columns(self, blocks: Iterable[bytes]) -> dict[int, Cells]:
        """Without those that were expected to be plain numbers and are not."""
        pieces: dict[int, list[Cells]] = {at: [] for at in range(self.width)}
        for found in threaded_map(self._parsed, blocks):
            pieces = {at: [*earlier, found[at]] for at, earlier in pieces.items() if at in found}
        return {at: Cells.joined(pieces.pop(at)) for at in list(pieces)}

    def _parsed(self, block: bytes) -> dict[int, Cells]:
        # Text is not read as "category": pandas would turn levels such as 007 and TRUE into numbers and booleans.
        if len(self.as_text) == self.width:
            return self._read(block, dtype=object, na_filter=False)
        if self.width < _WIDE:
            gaps = {at: self.gaps for at in range(self.width) if at not in self.as_text}
            return self._read(block, na_values=gaps, dtype=dict.fromkeys(self.as_text, object))
        # Options for each of many columns cost more time and memory than reading the text columns again.
        columns = self._read(block, na_values=self.gaps)
        if self.as_text:
            header = self.dialect.delimiter.join(map(str, range(self.width)))  # `usecols` needs one full row
            block = f"{header}\n".encode() + block
            columns |= self._read(block, header=0, usecols=self.as_text, dtype=object, na_filter=False)
        return columns

    def _read(self, block: bytes, **options: Any) -> dict[int, Cells]:
        options |= self.dialect.pandas_options() | {"names": range(self.width), "decimal": self.decimal}
        options |= {"encoding_errors": "replace"}
        frame = pd.read_csv(
            io.BytesIO(block), keep_default_na=False, skip_blank_lines=False, low_memory=False, **options
        )
        return {
            at: Cells.each(column.to_numpy()) if at in self.varied else Cells.of(column)
            for at, column in frame.items()
            if at in self.as_text or _are_exact(column)
        }


def _are_exact(column: pd.Series) -> bool:
    return column.dtype.kind in "if" and not (np.abs(column.to_numpy()) >= 1e15).any()
