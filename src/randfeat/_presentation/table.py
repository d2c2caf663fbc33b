"""A table of text, and its forms: CSV, Markdown, LaTeX and plain."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tabulate import tabulate

from randfeat import _escape
from randfeat._files import write_text


@dataclass(frozen=True)
class TextTable:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    #: Names for programs, where the header is for people.
    csv_header: Sequence[str] = ()

    def without_empty_columns(self) -> "TextTable":
        kept = [i for i in range(len(self.header)) if any(row[i] for row in self.rows)]
        header, *rows = ([line[i] for i in kept] for line in (self.header, *self.rows))
        return replace(self, header=header, rows=rows)

    def text(self) -> str:
        header, *rows = self._cells(_escape.one_line)
        return tabulate(rows, header, disable_numparse=True) + "\n"

    def csv(self) -> str:
        buffer = io.StringIO()
        header, *rows = self._cells(_escape.spreadsheet)
        csv.writer(buffer, lineterminator="\n").writerows([self.csv_header or header, *rows])
        return buffer.getvalue()

    def markdown(self) -> str:
        header, *rows = self._cells(_escape.markdown)
        lines = [header, ["---"] * len(header), *rows]
        table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        return f"{self.caption}\n\n{table}" if self.caption else table

    def latex_float(self, *, booktabs: bool = False) -> str:
        """A float with its caption, which needs no package unless `booktabs`."""
        caption = rf"\caption{{{_escape.latex(self.caption)}}}"
        body = self.booktabs() if booktabs else self._tabular(r"\hline", r"\hline", r"\hline")
        return f"\\begin{{table}}\n\\centering\n{caption}\n{body}\\end{{table}}\n"

    def booktabs(self) -> str:
        """A bare tabular, to put in a float of one's own."""
        return self._tabular(r"\toprule", r"\midrule", r"\bottomrule")

    def write(self, stem: Path, *endings: str) -> None:
        forms = {".csv": self.csv, ".md": self.markdown}
        forms |= {".tex": self.latex_float, "_tabular.tex": self.booktabs}
        for ending in endings:
            write_text(stem.with_name(stem.name + ending), forms[ending]())

    def _tabular(self, top: str, middle: str, bottom: str) -> str:
        header, *rows = (" & ".join(line) + r" \\" for line in self._cells(_escape.latex))
        begin = rf"\begin{{tabular}}{{l{'c' * (len(self.header) - 1)}}}"
        return "\n".join([begin, top, header, middle, *rows, bottom, r"\end{tabular}", ""])

    def _cells(self, escape: Callable[[str], str]) -> list[list[str]]:
        return [[escape(cell) for cell in line] for line in (self.header, *self.rows)]
