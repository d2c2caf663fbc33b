"""The keys of the tables, figures and report, whose names are fixed.

Each is a param of the rule that makes the file, so Snakemake reruns that rule when it changes.
"""

import uuid
from collections.abc import Callable, Collection
from functools import cached_property

from randfeat._run import digests, store
from randfeat._run.digests import digest
from randfeat._run.plan import Plan
from randfeat._studies.paper.config import PaperSettings
from randfeat._studies.registry import ALWAYS, STUDIES, table_files

REPORT = ("results/report.html", "results/report.md", "results/verdicts.csv")


class Keys:
    def __init__(self, plan: Plan, asked: Callable[[], Collection[str]]) -> None:
        """`asked` gives the studies that this run is to make, once Snakemake knows its targets."""
        self._plan, self._asked = plan, asked
        self._root, self._attempt = plan.root.absolute(), uuid.uuid4().hex[:8]
        self._tables = {study: self._key_of_tables(study) for study in STUDIES}

    @cached_property
    def wanted(self) -> list[str]:
        return [study for study in STUDIES if study in ALWAYS or study in self._asked()]

    @cached_property
    def shown(self) -> list[str]:
        """The studies that a drawing may show without setting them running."""
        return [study for study in STUDIES if study in self.wanted or self._is_done(study)]

    def drawn_with(self, study: str) -> list[str]:
        """The studies whose rows a study's figures show."""
        extensions = (other for other in self.shown if STUDIES[other].extends == study)
        return [study, *STUDIES[study].reads, *extensions]

    def param(self, file: str) -> str:
        """A file's key, and the name of the attempt that made it or is to make it.

        Snakemake records a rule's params even if its job fails, or under --touch. The old file
        would then pass for the new one, were the next attempt's name not another.
        """
        if self._is_current(file):
            return store.key_of(self._root, file)
        return f"{self._keys[file]} {self._attempt}"

    def out_of_date(self) -> list[str]:
        """The files in the folder that come from another seed, config or code, or lack a set."""
        there = [file for file in self._keys if (self._root / file).exists()]
        stale = {file for file in there if not self._is_current(file)}
        for name, study in STUDIES.items():  # whatever was drawn from stale tables
            if stale.intersection(table_files(name)):
                stale.update(study.figure_files, study.summary_files, REPORT * (name in ALWAYS))
        return [file for file in there if file in stale]

    def is_collected(self, study: str) -> bool:
        """Whether a study's tables hold today's rows."""
        return all(
            (self._root / file).exists() and self._noted(file) == self._tables[study]
            for file in table_files(study)
        )

    @cached_property
    def _keys(self) -> dict[str, str]:
        keys: dict[str, str] = {}
        style = self._plan.config.figures.model_dump()
        for name, study in STUDIES.items():
            drawing = self._key_of_drawing(self.drawn_with(name))
            keys |= dict.fromkeys(table_files(name), self._tables[name])
            keys |= dict.fromkeys(study.summary_files, drawing)
            keys |= dict.fromkeys(study.figure_files, digest(drawing, style))
        return keys | dict.fromkeys(REPORT, digest(self._key_of_drawing(self.shown), style))

    def _key_of_tables(self, name: str) -> str:
        """Tables that lack a set are out of date from the start, since their absences count."""
        plan, study = self._plan, STUDIES[name]
        absences = sum(store.absences(self._root, job.key) for job in plan.jobs_of(plan.rows[name]))
        code = digests.files_digest(digests.script_files("collect.py"))
        # Table 1 lists the sets and methods in the config's order, and names the authors' cells.
        layout = set(PaperSettings.model_fields) - {"data_dir", "require_all", "download"}
        config = plan.config.model_dump(mode="json", include=layout) if name == "paper" else None
        steps = [step.key for step in plan.rows[name]]
        return digest(steps, absences, code, dict(study.tables), study.order, config)

    def _key_of_drawing(self, studies: Collection[str]) -> str:
        code = digests.files_digest(digests.package_files())
        return digest([self._tables[study] for study in studies], code)

    def _is_done(self, study: str) -> bool:
        paths = self._plan.paths(self._plan.rows[study])
        return self.is_collected(study) and all((self._root / path).exists() for path in paths)

    def _is_current(self, file: str) -> bool:
        return self._noted(file) == self._keys[file]

    def _noted(self, file: str) -> str:
        return store.key_of(self._root, file).partition(" ")[0]
