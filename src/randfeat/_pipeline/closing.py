"""The last words of a run."""

import sys
from pathlib import Path

from randfeat._experiments.results import Results
from randfeat._pipeline import guard
from randfeat._pipeline.job import Job
from randfeat._pipeline.plan import Plan
from randfeat._reporting import tables


def close(plan: Plan, root: Path) -> None:
    """Print Table 1, where the outputs are, and loudly whatever was not run."""
    absent = [name for name, jobs in plan.sets.items() if _was_absent(root, jobs.download)]
    has_tables = plan.is_current("paper", root)
    guard.remove_absence_marks(root)
    if has_tables:
        results = Results.load(root / "results")
        print("\nTable 1. Test accuracy, mean(standard deviation)\n")
        print(tables.with_paper(results).text())
        for warning in tables.warnings(results):
            print(f"Warning: {warning}", file=sys.stderr)
    print(f"Tables, CSVs and the report are in {(root / 'results').absolute()}")
    print(f"Figures are in {(root / 'figures').absolute()}", flush=True)
    if absent:
        print(_not_run(plan, root, absent), file=sys.stderr)
        if plan.config.require_all:
            sys.exit("Error: require_all is set, and not every data set was run.")


def _was_absent(root: Path, downloads: tuple[Job, ...]) -> bool:
    return any(
        (mark := root / job.output).exists() and not mark.stat().st_size for job in downloads
    )


def _not_run(plan: Plan, root: Path, names: list[str]) -> str:
    why = "are not in the local folder" if plan.places.local else "could not be downloaded"
    lines = [f"NOT RUN: {', '.join(names)}. Their files {why}.", ""]
    lacking = guard.lacking_files(plan, root)
    for name in names:
        source = plan.config.datasets[name].source
        for path in lacking.get(name, []):
            lines.append(f"  put    {path}")
            if source and source.mirrors:
                lines.append(f"  from   {source.mirrors[0].replace('{file}', path.name)}")
    lines += ["", "Then run the same command again. It adds only what is missing."]
    return "\n".join(["", "!" * 79, *lines, "!" * 79])
