"""Helpers for the tests of the experiment: tiny files, a loopback mirror, and real runs."""

import functools
import gzip
import hashlib
import os
import shutil
import struct
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from randfeat._replication.protocol.settings import Experiment
from randfeat._replication.run import config
from randfeat._replication.run.keys import Keys, Receipts, library_versions
from randfeat._replication.run.plan import Plan
from randfeat._replication.run.work import work
from randfeat._settings import merge

REPO = Path(__file__).parents[1]
SMALL = {"points": 1500, "subset": 900, "log10_gamma": [-1, 0.5], "log10_rate": [0, 1.5]}
TINY = {
    "only": "sine",
    "folds": 2,
    "trials": 2,
    "training": {"epochs": 2},
    "verdicts": {"more_trials": 2, "rounds": 2, "rows": 200, "synthetic_rows": 200},
    "datasets": {"sine": SMALL, "strips": SMALL},
}


def experiment(**changes):
    """Return a small `Experiment` that trains in a moment, with `changes` to its settings."""
    settings = {
        "dataset": "toy",
        "seed": 0,
        "n_features": 80,
        "radius": 1000,
        "cache_mb": 100,
        "batch_size": 20,
        "epochs": 3,
        "start": "signs",
        "constraint": "norm",
        "leak": 0,
        "methods": ("fourier", "relu"),
        "subset": 500,
        "folds": 3,
        "log10_gamma": [-1, 0.5],
        "log10_rate": [-1, 0, 1],
    }
    return Experiment(**settings | changes)


def plan_of(folder, *overrides, asked=()):
    """Plan a run in `folder` with the tiny config, after applying each of `overrides` in turn.

    `asked` names the studies to treat as requested on the command line.
    """
    settings = config.load(REPO / "config.yaml", functools.reduce(merge, overrides, TINY))
    return Plan(settings, Path(folder), Keys(library_versions()), lambda: asked, 10**10)


def make(plan, *files):
    """Run in this process the jobs that Snakemake would run for `files`, and return them."""
    seen, ran = set(), []

    def visit(job):
        if job not in seen:
            seen.add(job)
            for other in job.upstream:
                visit(other)
            if not Receipts(plan.root).is_current(plan.keys.key(job)):
                work(plan.order(job))
                ran.append(job)

    for file in files:
        visit(plan.maker_of(file))
    return ran


def made(plan, name):
    """Make the table results/`name` with the jobs of `plan`, and return it as a data frame."""
    make(plan, f"results/{name}")
    return pd.read_csv(plan.root / "results" / name)


def gzipped(content, **options):
    """gzip without its time stamp, so that the same content always gives the same bytes."""
    return gzip.compress(content, mtime=0, **options)


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def idx(array):
    """Encode `array` as the bytes of an IDX file, the format of MNIST."""
    header = struct.pack(f">3sB{array.ndim}I", b"\0\0\x08", array.ndim, *array.shape)
    return header + array.astype(np.uint8).tobytes()


def invented_covtype(n_rows=800):
    """Text in covtype's format, whose class shows in the first column."""
    rng = np.random.default_rng(0)
    labels = np.sort(rng.integers(1, 8, n_rows))
    rows = np.c_[100 * labels + rng.integers(0, 30, n_rows), rng.integers(0, 2, (n_rows, 53))]
    return "".join(",".join(map(str, row)) + "\n" for row in np.c_[rows, labels]).encode()


def covtype_config(mirrors):
    """Return config overrides that accept a small invented covtype file, and its gzipped bytes.

    `mirrors` lists the URLs to download the file from.
    """
    text = invented_covtype()
    source = {"size": [720, 54, 7], "files": {"covtype.data.gz": sha256(text)}, "mirrors": mirrors}
    own = {"n_features": 30, "log10_gamma": [-1], "log10_rate": [1], "source": source}
    return {"only": "sine,covtype", "datasets": {"covtype": own}}, gzipped(text)


@contextmanager
def mirror(answers):
    """A loopback server. `answers` maps a path to its answers in turn, the last one repeating.

    An answer is a body, a status, "stall", or ("truncated", body). Yields the address and the
    list of paths asked for.
    """
    asked, over = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            turns = answers.get(self.path, [404])
            answer = turns[min(asked.count(self.path), len(turns) - 1)]
            asked.append(self.path)
            if isinstance(answer, int):
                self.send_error(answer)
            elif answer == "stall":
                over.wait(20)
            else:
                body = answer[1] if isinstance(answer, tuple) else answer
                self.send_response(200)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body[: len(body) // 2] if isinstance(answer, tuple) else body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}", asked
    finally:
        over.set()
        server.shutdown()
        server.server_close()


def copy_of_checkout(folder):
    """Copy the source and the workflow to `folder`, so that a test can edit them."""
    for name in ("src", "workflow", "profiles", "envs"):
        shutil.copytree(REPO / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(REPO / name, folder)
    return folder


def parent_workflow(folder, rules, overrides=None):
    """Write a Snakefile in `folder` that imports randfeat's as a module, and return its `Run`.

    `rules` is the text of the parent's rules. randfeat's files go under the prefix "inner".
    """
    (folder / "Snakefile").write_text(f"""
module randfeat:
    snakefile: {str(REPO / "Snakefile")!r}
    config: {merge(TINY, overrides or {})!r}
    prefix: "inner"

use rule * from randfeat as rf_*
{rules}""")
    return Run(folder, home=folder)


class Run:
    """Runs the real `snakemake` command in `folder`, on the tiny config with `overrides`.

    `home` holds the Snakefile. With `local_data`, data is read from `folder` and never downloaded.
    """

    def __init__(self, folder, overrides=None, *, home=REPO, local_data=True):
        self.folder, self.home = Path(folder), home
        self.folder.mkdir(parents=True, exist_ok=True)
        self.overrides = merge(TINY, overrides or {})
        # An empty folder of real data keeps a run off the network; otherwise it must have
        # nothing but loopback mirrors.
        self.environment = os.environ | {"RANDFEAT_DATA": str(self.folder) if local_data else ""}

    def start(self, *arguments, cores=8, cwd=None, **popen):
        file = self.folder / "tiny.yaml"
        file.write_text(yaml.safe_dump(self.overrides))
        command = [sys.executable, "-m", "snakemake", "--configfile", file, "--cores", cores]
        command += ["--snakefile", self.home / "Snakefile", "--directory", self.folder]
        return subprocess.Popen(
            [*map(str, command), *arguments],
            cwd=cwd or self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            **popen,
        )

    def __call__(self, *arguments, succeeds=True, **options):
        process = self.start(*arguments, **options)
        output = process.communicate()[0]
        assert (process.returncode == 0) == succeeds, output
        return output

    def planned(self, *arguments):
        """Return the first output file of each job that a dry run with `arguments` lists."""
        lines = self("--dry-run", *arguments).splitlines()
        return {line.split()[1].rstrip(",") for line in lines if line.startswith("    output:")}

    def copy(self, folder, **options):
        shutil.copytree(self.folder, folder, dirs_exist_ok=True)
        return Run(folder, self.overrides, **options)

    def table(self, name):
        return pd.read_csv(self.folder / "results" / name)

    def text(self, name):
        return (self.folder / "results" / name).read_text(encoding="utf-8")

    def accuracies(self, dataset):
        tables = self.table("screen.csv"), self.table("trials.csv")
        return [list(table.loc[table["dataset"] == dataset, "accuracy"]) for table in tables]

    def trained(self):
        """Map each job's CSV output to its bytes, whose timings would change on retraining."""
        paths = (
            path for path in self.folder.glob("results/jobs/**/[!.]*.csv") if path.stat().st_size
        )
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in paths}

    def shown(self):
        """Map each table, figure and report in the run's folder to its bytes."""
        paths = [*self.folder.glob("results/[!.]*.*"), *self.folder.glob("figures/[!.]*")]
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in paths}
