"""Drawing a run's figures, writing its report, and publishing its results.

The report, report.md and report.html, shows each study's tables and figures under fixed captions. A
"drawing" is anything that is made from the result tables without training: a figure, a set of
summary tables, or the report.
"""

import base64
import itertools
import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from markdown_it import MarkdownIt

from randfeat import _escape
from randfeat._errors import InputError
from randfeat._files import write_text
from randfeat._home import CAPTIONS
from randfeat._presentation.style import FigureStyle
from randfeat._presentation.table import TextTable
from randfeat._replication.studies.folder import Exhibit, RunFolder, studies_in
from randfeat._replication.studies.paper import tables
from randfeat._replication.studies.paper.results import provenance_name
from randfeat._replication.studies.registry import ALWAYS, STUDIES
from randfeat._replication.studies.verdicts import report as verdicts


def draw_one(root: str, name: str, studies: Collection[str], style: Mapping[str, Any]) -> None:
    """Make the figure, summary table or report called `name`, for a Snakemake rule.

    `root` is the run's folder, `studies` names the studies whose results may be shown, and `style`
    holds the fields of `FigureStyle`.
    """
    run = RunFolder(
        Path(root, "results"), Path(root, "figures"), studies, style=FigureStyle(**style)
    )
    draw(run, [name])


def draw(run: RunFolder, names: Collection[str] | None = None) -> None:
    """Make the figures, summary tables and report of the results in `run`.

    `names` selects some of them, such as "figure1" or "report". None makes all.
    """
    drawings: dict[str, Callable[[RunFolder], None]] = {}
    for study in run.studies:
        drawings |= getattr(STUDIES[study].report, "DRAWINGS", {})
    if "paper" in run.studies:
        drawings["report"] = write  # last, because the HTML page embeds the figures
    for name, drawing in drawings.items():
        if names is None or name in names:
            drawing(run)


def publish(root: str, studies: Collection[str]) -> None:
    """Copy the results of `studies` to results/published in the run's folder, `root`.

    Their figures and the published report are redrawn. The published results of other studies are
    left as they are. Raises `InputError` unless the run covered every data set.
    """
    run = RunFolder(Path(root, "results"), Path(root, "figures"), studies)
    for record in map(run.provenance, studies):
        if record["not_run"] or (record["datasets"] and record["config"]["only"]):
            raise InputError(
                "Only a run of every data set can be published, and this run left some out. "
                "Run again with all the data files present and without the config key `only`."
            )
    results, names = run.results / "published", {"report"}
    for name in studies:
        for file in (*STUDIES[name].tables, provenance_name(name)):
            write_text(results / file, (run.results / file).read_text(encoding="utf-8"))
        names.update(STUDIES[name].drawings, STUDIES[STUDIES[name].extends or name].drawings)
    published = RunFolder(results, run.figures / "published", studies_in(results))
    figures = (figure for name in published.studies for figure in STUDIES[name].figures)
    names.update(name for name in figures if not (published.figures / f"{name}.png").exists())
    draw(published, names)
    (results / "report.html").unlink(missing_ok=True)  # large, and only repeats the figures


def write(run: RunFolder) -> None:
    """Write report.md, report.html and verdicts.csv from the result tables in `run`."""
    results, sections = run.paper, {}
    for name, study in STUDIES.items():
        if name in run.studies:
            texts = [_markdown(exhibit, run) for exhibit in study.report.exhibits(run)]
            if any(texts):
                sections[study.report.TITLE] = [text for text in texts if text]
    markdown = _template("report.md.j2").render(
        settings=tables.settings(results),
        claims=verdicts.claims(run) if results.sets_as_in_the_paper else [],
        sections=sections,
        not_shown=_not_shown(run),
        record=results.provenance,
        provenance=_provenance(results.provenance),
        further=_further_provenance(run),
    )
    write_text(run.results / "report.md", markdown)
    write_text(run.results / "report.html", _page(markdown, run.figures))
    verdicts.table(run).write(run.results / "verdicts", ".csv")


def _not_shown(run: RunFolder) -> dict[str, str]:
    """Find the studies that the report omits although the results folder has their tables.

    Such tables are out of date. The result maps each study's name to its first table's file name.
    """
    first_tables = {name: next(iter(study.tables)) for name, study in STUDIES.items()}
    return {
        name: table
        for name, table in first_tables.items()
        if name not in run.studies and ((run.source or run.results) / table).exists()
    }


def _markdown(exhibit: Exhibit, run: RunFolder) -> str:
    """Render `exhibit`, a table or the name of a figure, as Markdown with its caption.

    A table without rows gives the empty string.
    """
    if isinstance(exhibit, TextTable):
        return exhibit.without_empty_columns().markdown() if exhibit.rows else ""
    caption = (CAPTIONS / f"{exhibit}.rst").read_text(encoding="utf-8").strip()
    # Resolve both folders first: if one is a symbolic link, ".." would lead somewhere else.
    folder = Path(os.path.relpath(run.figures.resolve(), run.results.resolve()))
    return f"{caption}\n\n![{exhibit}]({quote(folder.as_posix())}/{exhibit}.png)\n"


def _template(name: str) -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"literal": _escape.markdown, "anchor": _anchor}
    return templates.get_template(name)


def _anchor(heading: str) -> str:
    """Return the link target that GitHub generates for a Markdown heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _page(markdown: str, figures: Path) -> str:
    """Convert the report's `markdown` to a self-contained HTML page.

    The images are read from the folder `figures` and embedded, so the page can be sent as one file.
    """
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(markdown)
    for token, following in itertools.pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", _anchor(following.content))
        for image in (child for child in token.children or () if child.type == "image"):
            png = base64.b64encode((figures / f"{image.content}.png").read_bytes()).decode()
            image.attrSet("src", f"data:image/png;base64,{png}")
    body = parser.renderer.render(tokens, parser.options, {})
    body = body.replace("<table>", '<div class="scrolls"><table>')
    body = body.replace("</table>", "</table></div>")
    body = re.sub(r"<p>(<img [^>]*>)</p>", r'<div class="scrolls">\1</div>', body)
    for verdict in ("holds", "does not hold", "undecided"):
        marked = f'<strong class="{verdict.split()[0]}">{verdict}</strong>'
        body = body.replace(f"<strong>{verdict}</strong>", marked)
    return _template("report.html.j2").render(body=body)


def _further_provenance(run: RunFolder) -> TextTable:
    """Tabulate the end time, seed, commit and processor of each optional study in `run`."""
    records = {name: run.provenance(name) for name in run.studies if name not in ALWAYS}
    rows = [
        [
            name,
            record["finished"],
            str(record["seed"]),
            _short(record["commit"]),
            record["cpu"],
        ]
        for name, record in records.items()
    ]
    return TextTable(["study", "finished", "master seed", "commit", "processor"], rows)


def _short(commit: str | None) -> str:
    """Abbreviate a git commit hash to ten digits, keeping any "-dirty" suffix."""
    return commit[:10] + commit[40:] if commit else "not run from a checkout"


def _provenance(record: dict[str, Any]) -> TextTable:
    """Tabulate a run's time, machine, versions and data checksums, from its provenance.json."""
    machine = "{cpu}, {cpus} CPUs, {memory_gb} GB, {system}".format_map(record)
    rows = [
        ["finished", record["finished"]],
        ["master seed", str(record["seed"])],
        ["commit", record["commit"] or "not run from a checkout"],
        ["machine", machine],
        ["threads a job", str(record["threads"])],
        ["megabytes for kept features", str(record["config"]["cache_mb"])],
        ["versions", ", ".join(f"{name} {v}" for name, v in record["versions"].items() if v)],
    ]
    for name, files in record["checksums"].items():
        rows += [[f"{name}: {file}", f"SHA-256 {sha[:16]}…"] for file, sha in files.items()]
    return TextTable(["what", "value"], rows)
