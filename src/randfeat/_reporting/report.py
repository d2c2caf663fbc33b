"""The replication report: one text, as Markdown and as a self-contained page."""

import base64
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt

from randfeat import _escape
from randfeat._experiments.formats import STUDY_TABLES
from randfeat._files import write_text
from randfeat._reporting import ablations, claims, tables, theory, tuned
from randfeat._reporting.folders import Folders
from randfeat._reporting.grid import Grid

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["literal"] = _escape.markdown


def write(folders: Folders) -> None:
    facts = _facts(folders)

    def markdown(address: Callable[[Path], str]) -> str:
        def image(name: str, description: str) -> str:
            return f"![{description}]({address(folders.figures / f'{name}.png')})"

        return _TEMPLATES.get_template("report.md.j2").render(facts, image=image)

    def linked(png: Path) -> str:
        return Path(os.path.relpath(png, folders.results)).as_posix()

    def embedded(png: Path) -> str:
        return "data:image/png;base64," + base64.b64encode(png.read_bytes()).decode()

    write_text(folders.results / "report.md", markdown(linked))
    write_text(folders.results / "report.html", _page(markdown(embedded)))


def _page(markdown: str) -> str:
    body = MarkdownIt("commonmark", {"html": False}).enable("table").render(markdown)
    body = body.replace("<table>", '<div class="scrolls"><table>')
    body = body.replace("</table>", "</table></div>")
    for verdict in ("holds", "does not hold", "undecided"):
        marked = f'<strong class="{verdict.split()[0]}">{verdict}</strong>'
        body = body.replace(f"<strong>{verdict}</strong>", marked)
    return _TEMPLATES.get_template("report.html.j2").render(body=body)


def _facts(folders: Folders) -> dict[str, Any]:
    results = folders.paper
    ablated, theorems = folders.tables("ablations"), folders.tables("theory")
    agreement = [row[-1] for row in tables.table1_vs_paper(results).rows]
    absent = [study for study in STUDY_TABLES if study not in folders.studies]
    return {
        "claims": claims.judge(results, ablated.get("timing")),
        "agreeing": agreement.count("yes"),
        "compared": agreement.count("yes") + agreement.count("no"),
        "fits": len(results.screen),
        "diverged": int((results.screen["status"] == "diverged").sum()),
        "trials": len(results.trials),
        "table1": tables.with_paper(results),
        "misses": tables.misses(results),
        "table2": tables.table2_vs_paper(results),
        "cells": tables.cells(results),
        "warnings": tables.warnings(results),
        "variants": ablated and ablations.variants(ablated["ablations"]),
        "seeds": ablated and ablations.seeds(ablated["seeds"]),
        "tuned": {
            study: tuned.table(rows, results.provenance["config"][study], results.datasets)
            for study, rows in (folders.tables("tuned") | folders.tables("tuned_wide")).items()
        },
        "theory": theorems and theory.findings(theorems),
        "outdated": [study for study in absent if folders.holds(study)],
        "never_run": [study for study in absent if not folders.holds(study)],
        "record": results.provenance,
        "provenance": _provenance(results.provenance),
    }


def _provenance(record: dict[str, Any]) -> Grid:
    machine = "{cpu}, {cpus} CPUs, {memory_gb} GB, {system}".format_map(record)
    rows = [
        ["finished", record["finished"]],
        ["master seed", str(record["seed"])],
        ["commit", record["commit"] or "not run from a checkout"],
        ["machine", machine],
        ["threads a job", str(record["threads"])],
        ["versions", ", ".join(f"{name} {v}" for name, v in record["versions"].items() if v)],
    ]
    for name, files in record["checksums"].items():
        rows += [[f"{name}: {file}", f"SHA-256 {sha[:16]}…"] for file, sha in files.items()]
    return Grid(["what", "value"], rows)
