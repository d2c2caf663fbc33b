"""Write the tables of results.md and standings.md from the published CSVs.

A table stands between `<!-- begin NAME -->` and `<!-- end -->`, so that the pages read well in the
repository too. `make docs` renews them, and a test checks that they are current.
"""

import re
from dataclasses import replace
from pathlib import Path

from randfeat._files import write_text
from randfeat._home import PUBLISHED
from randfeat._presentation.table import TextTable
from randfeat._replication.studies.comparison import report as benchmark
from randfeat._replication.studies.explain import report as explain
from randfeat._replication.studies.folder import RunFolder, studies_in
from randfeat._replication.studies.paper import tables
from randfeat._replication.studies.verdicts import report as verdicts

PAGES = [Path(__file__).parent / name for name in ("results.md", "standings.md")]
_BLOCK = re.compile(r"(<!-- begin (\w+) -->\n).*?(<!-- end -->)", re.S)


def published_tables() -> dict[str, TextTable]:
    run = RunFolder(PUBLISHED, PUBLISHED, studies_in(PUBLISHED))
    result = benchmark.comparison(run)
    claims = [[claim.statement, claim.verdict] for claim in verdicts.claims(run)]
    return {
        "table1": tables.with_paper(run.paper),
        "table2": tables.table2_vs_paper(run.paper, run.paper.datasets),
        "claims": TextTable(["The paper's claim", "Verdict"], claims),
        "solvers": explain.solvers_table(run),
        "best": benchmark.best_maps_table(result),
        "verdicts": benchmark.verdicts_by_size(result),
        "ranks": benchmark.ranks_table(result),
        "scores": result._scores_as_text(None),
        "kernel_error": benchmark.error_and_score_table(benchmark.error_and_score(run)),
    }


def renewed(page: str, known: dict[str, TextTable]) -> str:
    """The text of a page, with each marked block replaced by the table of its name."""

    def block(match: re.Match[str]) -> str:
        table = known[match[2]].without_empty_columns()
        caption = f"*{table.caption}*\n\n" if table.caption else ""
        return f"{match[1]}\n{replace(table, caption='').markdown()}\n{caption}{match[3]}"

    return _BLOCK.sub(block, page)


if __name__ == "__main__":
    found = published_tables()
    for path in PAGES:
        if (new := renewed(old := path.read_text(encoding="utf-8"), found)) != old:
            write_text(path, new)
