"""A Grid as text for the eye, and fitted to the width of a page."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from unicodedata import east_asian_width

import numpy as np

from cvstudio.i18n import _
from cvstudio.report.blocks.grid import Grid, cell_text, column_styles, printable

MOST_PRINTED_LINES = 2000
# What should stay on one line: a word, or a few Chinese characters, since one to a line cannot be read.
_WORDS = re.compile(r"[\u3000-\u9fff]{1,4}|[^\s\u3000-\u9fff]+")


@dataclass(frozen=True)
class PrintedTable:
    headers: Sequence[str]
    lines: Sequence[Sequence[str]]
    numeric: Sequence[bool]  # such columns are set to the right
    highlight: int | None
    note: str  # says so when lines are left out


def printed(grid: Grid) -> PrintedTable:
    cells, styles = grid.cells[:MOST_PRINTED_LINES], column_styles(grid)
    note = _(
        "These are the first {shown:,} of {total:,} lines. Save the report for Excel to get more.",
        shown=len(cells),
        total=len(grid.cells),
    )
    return PrintedTable(
        [printable(header) for header in grid.headers],
        [[printable(cell_text(cell, one.decimals)) for cell, one in zip(line, styles, strict=True)] for line in cells],
        [one.is_right for one in styles],
        grid.highlight,
        note if len(cells) < len(grid.cells) else "",
    )


def character_width(text: str) -> float:
    """Roughly, in widths of a digit."""
    return sum(2 if east_asian_width(character) in "WF" else 1.4 if character.isupper() else 1 for character in text)


def page_parts(table: PrintedTable, measure: Callable[[str], float], room: float) -> list[dict[int, float]]:
    """The width of each column, in as many parts as the page needs. Every part repeats the columns that name a line."""
    least, easy, wanted = np.zeros((3, len(table.headers)))
    for column, header in enumerate(table.headers):
        texts = {line[column] for line in table.lines}
        longest = max(map(measure, texts), default=0.0)
        words = (word for text in (header, *texts) for word in _WORDS.findall(text) or [""])
        least[column] = min(max(map(measure, words)), room / 3)
        easy[column] = max(least[column], min(longest, room / 5), min(measure(header), room / 12))
        wanted[column] = min(max(longest, measure(header), easy[column]), room)
    if easy.sum() > room >= least.sum():
        # Wrapping is better than dividing the table.
        return [dict(enumerate(_shared(least, easy, room)))]
    naming = [0, 1] if len(easy) > 2 and len({line[0] for line in table.lines}) < len(table.lines) else [0]
    parts = [naming.copy()] if table.headers else []
    for column in range(len(naming), len(easy)):
        if easy[parts[-1]].sum() + easy[column] > room and parts[-1] != naming:
            parts.append(naming.copy())
        parts[-1].append(column)
    return [dict(zip(part, _shared(easy[part], wanted[part], room), strict=True)) for part in parts]


def _shared(least: np.ndarray, wanted: np.ndarray, room: float) -> list[float]:
    if wanted.sum() <= room + 1e-6:
        return (wanted * min(room / wanted.sum(), 2.5)).tolist()
    return (least + (wanted - least) * (room - least.sum()) / (wanted - least).sum()).tolist()
