"""A table of text, and its forms: CSV, Markdown, LaTeX and plain."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate

from randfeat import _escape
from randfeat._files import write_text


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""

    def text(self) -> str:
        header, *rows = self._cells(_escape.one_line)
        return tabulate(rows, header, disable_numparse=True) + "\n"

    def csv(self) -> str:
        buffer = io.StringIO()
        csv.writer(buffer, lineterminator="\n").writerows(self._cells(_escape.spreadsheet))
        return buffer.getvalue()

    def markdown(self) -> str:
        header, *rows = self._cells(_escape.markdown)
        lines = [header, ["---"] * len(header), *rows]
        table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        return f"{self.caption}\n\n{table}" if self.caption else table

    def latex(self) -> str:
        """A float that needs no package."""
        header, *rows = (" & ".join(line) + r" \\" for line in self._cells(_escape.latex))
        lines = [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_escape.latex(self.caption)}}}",
            rf"\begin{{tabular}}{{l{'c' * (len(self.header) - 1)}}}",
            *(r"\hline", header, r"\hline", *rows, r"\hline"),
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def write(self, stem: Path, *suffixes: str) -> None:
        forms = {".csv": self.csv, ".md": self.markdown, ".tex": self.latex}
        for suffix in suffixes:
            write_text(stem.with_suffix(suffix), forms[suffix]())

    def _cells(self, escape: Callable[[str], str]) -> list[list[str]]:
        return [[escape(cell) for cell in line] for line in (self.header, *self.rows)]
