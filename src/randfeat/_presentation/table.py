"""`TextTable`, which writes one table of results as plain text, CSV, Markdown or LaTeX."""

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
    """A table whose entries are already formatted as strings. Each output format escapes them."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    #: Machine-readable column names that replace `header` in the CSV form, if given.
    csv_header: Sequence[str] = ()

    def without_empty_columns(self) -> "TextTable":
        kept = [i for i in range(len(self.header)) if any(row[i] for row in self.rows)]
        header, *rows = ([line[i] for i in kept] for line in (self.header, *self.rows))
        return replace(self, header=header, rows=rows)

    def text(self) -> str:
        """Return the table as aligned plain text for a terminal, without its caption."""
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
        """Return a LaTeX `table` environment with the caption.

        It needs no LaTeX package, unless `booktabs` is true and asks for that package's rules.
        """
        caption = rf"\caption{{{_escape.latex(self.caption)}}}"
        body = self.booktabs() if booktabs else self._tabular(r"\hline", r"\hline", r"\hline")
        return f"\\begin{{table}}\n\\centering\n{caption}\n{body}\\end{{table}}\n"

    def booktabs(self) -> str:
        """Return only a LaTeX `tabular`, with the rules of the booktabs package and no caption."""
        return self._tabular(r"\toprule", r"\midrule", r"\bottomrule")

    def write(self, stem: Path, *endings: str) -> None:
        """Write one file for each of `endings`, named `stem` followed by that ending.

        The ending selects the format: ".csv", ".md", ".tex" for a LaTeX table with its caption, or
        "_tabular.tex" for only the `tabular`.
        """
        forms = {".csv": self.csv, ".md": self.markdown}
        forms |= {".tex": self.latex_float, "_tabular.tex": self.booktabs}
        for ending in endings:
            write_text(stem.with_name(stem.name + ending), forms[ending]())

    def _tabular(self, top: str, middle: str, bottom: str) -> str:
        """Return a LaTeX `tabular` whose three horizontal rules are the given LaTeX commands."""
        header, *rows = (" & ".join(line) + r" \\" for line in self._cells(_escape.latex))
        begin = rf"\begin{{tabular}}{{l{'c' * (len(self.header) - 1)}}}"
        return "\n".join([begin, top, header, middle, *rows, bottom, r"\end{tabular}", ""])

    def _cells(self, escape: Callable[[str], str]) -> list[list[str]]:
        """Return the header followed by the rows, with `escape` applied to every entry."""
        return [[escape(cell) for cell in line] for line in (self.header, *self.rows)]
