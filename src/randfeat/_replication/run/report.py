"""The record of a run: the studies' tables and figures under fixed captions, and its drawing."""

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
    """What the rules that draw call: make one drawing from the tables of those studies."""
    run = RunFolder(
        Path(root, "results"), Path(root, "figures"), studies, style=FigureStyle(**style)
    )
    draw(run, [name])


def draw(run: RunFolder, names: Collection[str] | None = None) -> None:
    """Make the figures, summaries or report that have those names, or else all."""
    drawings: dict[str, Callable[[RunFolder], None]] = {}
    for study in run.studies:
        drawings |= getattr(STUDIES[study].report, "DRAWINGS", {})
    if "paper" in run.studies:
        drawings["report"] = write  # last, since its page holds the figures
    for name, drawing in drawings.items():
        if names is None or name in names:
            drawing(run)


def publish(root: str, studies: Collection[str]) -> None:
    """Replace the published results of those studies, and leave the others' as they are."""
    run = RunFolder(Path(root, "results"), Path(root, "figures"), studies)
    for record in map(run.provenance, studies):
        if record["not_run"] or (record["datasets"] and record["config"]["only"]):
            raise InputError("Only a run of every data set can be published.")
    results, names = run.results / "published", {"report"}
    for name in studies:
        for file in (*STUDIES[name].tables, provenance_name(name)):
            write_text(results / file, (run.results / file).read_text(encoding="utf-8"))
        names.update(STUDIES[name].drawings, STUDIES[STUDIES[name].extends or name].drawings)
    published = RunFolder(results, run.figures / "published", studies_in(results))
    figures = (figure for name in published.studies for figure in STUDIES[name].figures)
    names.update(name for name in figures if not (published.figures / f"{name}.png").exists())
    draw(published, names)
    (results / "report.html").unlink(missing_ok=True)  # megabytes that repeat the figures


def write(run: RunFolder) -> None:
    results, sections = run.paper, {}
    for module in (study.report for name, study in STUDIES.items() if name in run.studies):
        if shown := [text for each in module.exhibits(run) if (text := _markdown(each, run))]:
            sections[module.TITLE] = shown
    markdown = _template("report.md.j2").render(
        settings=tables.settings(results),
        claims=verdicts.claims(run) if results.sets_as_in_the_paper else [],
        sections=sections,
        record=results.provenance,
        provenance=_provenance(results.provenance),
        further=_further_provenance(run),
    )
    write_text(run.results / "report.md", markdown)
    write_text(run.results / "report.html", _page(markdown, run.figures))
    verdicts.table(run).write(run.results / "verdicts", ".csv")


def _markdown(exhibit: Exhibit, run: RunFolder) -> str:
    """A table without rows is left out."""
    if isinstance(exhibit, TextTable):
        return exhibit.without_empty_columns().markdown() if exhibit.rows else ""
    caption = (CAPTIONS / f"{exhibit}.rst").read_text(encoding="utf-8").strip()
    # Either folder may be a link, out of which ".." leads elsewhere.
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
    """As GitHub names a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _page(markdown: str, figures: Path) -> str:
    """A page that holds its figures, so that it can be sent as one file."""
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
    """Its first ten digits, and "-dirty" if it has that."""
    return commit[:10] + commit[40:] if commit else "not run from a checkout"


def _provenance(record: dict[str, Any]) -> TextTable:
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
