"""The replication report, assembled from the studies' sections, as Markdown and as one page."""

import base64
import itertools
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt

from randfeat import _escape
from randfeat._errors import InputError
from randfeat._files import write_text
from randfeat._presentation.table import TextTable
from randfeat._run.discussion import discussion
from randfeat._studies.folder import RunFolder
from randfeat._studies.paper import report as paper
from randfeat._studies.registry import ALWAYS, STUDIES, provenance_name
from randfeat._studies.verdicts import report as verdicts

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["literal"] = _escape.markdown
_CONTENTS = "<!-- contents -->"


def draw(run: RunFolder, names: Collection[str] | None = None) -> None:
    """Make the figures, tables or report that have those names, or else all."""
    drawings: dict[str, Callable[[RunFolder], None]] = {}
    for study in run.studies:
        drawings |= getattr(STUDIES[study].report, "DRAWINGS", {})
    if "paper" in run.studies:
        drawings["report"] = write  # last, since its page holds the figures
    for name, drawing in drawings.items():
        if names is None or name in names:
            drawing(run)


def publish(run: RunFolder) -> None:
    """Replace the published results of this run's studies, and leave the others' as they are."""
    for record in map(run.provenance, run.studies):
        if record["not_run"] or (record["datasets"] and record["config"]["only"]):
            raise InputError("Only a run of every data set can be published.")
    results, names = run.results / "published", {"report"}
    for name in run.studies:
        for file in (*STUDIES[name].tables, provenance_name(name)):
            write_text(results / file, (run.results / file).read_text(encoding="utf-8"))
        readers = (study for study in STUDIES.values() if name in study.reads)
        for study in (STUDIES[name], STUDIES[STUDIES[name].extends or name], *readers):
            names.update(study.figures, (Path(file).stem for file in study.summaries))
    draw(RunFolder(results, run.figures / "published", studies_in(results)), names)
    (results / "report.html").unlink(missing_ok=True)  # megabytes that repeat the figures


def studies_in(results: Path) -> list[str]:
    """The studies that have been collected or published in that folder."""
    return [name for name in STUDIES if (results / provenance_name(name)).exists()]


def write(run: RunFolder) -> None:
    results = run.paper
    modules = dict.fromkeys(study.report for name, study in STUDIES.items() if name in run.studies)
    absent = [study for study in STUDIES if study not in run.studies]
    # The findings start with Table 1. In a user's own run, the verdicts on the paper come last.
    finding = [m for m in sorted(modules, key=lambda m: m is verdicts) if hasattr(m, "findings")]
    sections = [m for m in modules if not (results.is_users_own and m is verdicts)]
    has_evidence = verdicts in modules and bool(run.provenance("verdicts")["datasets"])
    markdown = _TEMPLATES.get_template("report.md.j2").render(
        own_run=paper.own_run(run) if results.is_users_own else "",
        findings=[sentence for module in finding for sentence in module.findings(run)],
        claims=verdicts.claims(run),
        evidence=verdicts.section(run).strip() if has_evidence else "",
        changed=bool(results.changes),
        discussion=discussion(run),
        fits=len(results.screen),
        trials=len(results.trials),
        outdated=[study for study in absent if run.holds(study)],
        never_run=[study for study in absent if not run.holds(study)],
        contents=_CONTENTS,
        sections=[module.section(run).strip() for module in sections],
        record=results.provenance,
        provenance=_provenance(results.provenance),
        further=_further_provenance(run),
    )
    headings = re.findall(r"^## (.*)", markdown.partition(_CONTENTS)[2], re.MULTILINE)
    markdown = markdown.replace(_CONTENTS, "\n".join(f"- [{h}](#{_anchor(h)})" for h in headings))
    write_text(run.results / "report.md", markdown)
    write_text(run.results / "report.html", _page(markdown, run.results))
    verdicts.table(run).write(run.results / "verdicts", ".csv")


def _anchor(heading: str) -> str:
    """As GitHub names a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _page(markdown: str, folder: Path) -> str:
    """A page that holds its figures, so that it can be sent as one file."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(markdown)
    for token, following in itertools.pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", _anchor(following.content))
        for image in (child for child in token.children or () if child.type == "image"):
            png = base64.b64encode((folder / str(image.attrs["src"])).read_bytes()).decode()
            image.attrSet("src", f"data:image/png;base64,{png}")
    body = parser.renderer.render(tokens, parser.options, {})
    body = body.replace("<table>", '<div class="scrolls"><table>')
    body = body.replace("</table>", "</table></div>")
    body = re.sub(r"<p>(<img [^>]*>)</p>", r'<div class="scrolls">\1</div>', body)
    for verdict in ("holds", "does not hold", "undecided"):
        marked = f'<strong class="{verdict.split()[0]}">{verdict}</strong>'
        body = body.replace(f"<strong>{verdict}</strong>", marked)
    return _TEMPLATES.get_template("report.html.j2").render(body=body)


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
        ["versions", ", ".join(f"{name} {v}" for name, v in record["versions"].items() if v)],
    ]
    for name, files in record["checksums"].items():
        rows += [[f"{name}: {file}", f"SHA-256 {sha[:16]}…"] for file, sha in files.items()]
    return TextTable(["what", "value"], rows)
