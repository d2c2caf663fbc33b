"""Every number of ours that the article shows or asserts on, by name."""

import json
from dataclasses import replace
from typing import Any

import pandas as pd

from randfeat._comparison.differences import paired
from randfeat._replication.studies.ablations.report import sparse_ratios
from randfeat._replication.studies.comparison.report import best_maps, comparison, error_and_score
from randfeat._replication.studies.explain.gaps import all_fits, gaps
from randfeat._replication.studies.folder import RunFolder
from randfeat._replication.studies.paper import printed
from randfeat._replication.studies.paper.closeness import curve_distances, mean_curve, table_cells
from randfeat._replication.studies.paper.results import Results
from randfeat._replication.studies.seeds.report import compared
from randfeat._replication.studies.seeds.runs import run_means
from randfeat._replication.studies.theory import curves
from randfeat._replication.studies.theory.report import tables_of
from randfeat._replication.studies.verdicts import claims
from randfeat._replication.studies.verdicts import report as verdicts
from randfeat._replication.studies.verdicts.settings import NO_ZEROS
from randfeat._validation import intervals
from randfeat.theory import required_sizes

SETS = list(printed.TABLE_1)


def values(run: RunFolder) -> dict[str, Any]:
    """Tables are nested by their keys, as in `explain.covtype.preconditioned.gap`."""
    return _replication(run) | _claims(run) | _causes(run) | _maps(run) | _theorems(run)


def _replication(run: RunFolder) -> dict[str, Any]:
    paper = run.paper
    return {
        "sets": SETS,
        "fits": len(paper.screen),
        "table1": _table1(paper),
        "at_their_cells": _table1(replace(paper, trials=run.rows("authors_cells.csv"))),
        "rate": _means(paper.trials, "log10_rate", "dataset", "method"),
        "their_cell": paper.provenance["config"]["presets"]["authors"],
        "curve_distance": pd.Series(curve_distances(paper)).agg(["mean", "max"]).to_dict(),
        "runs": _nested(compared(run), "dataset", "quantity"),
        "ablations": _means(run.rows("ablations.csv"), "accuracy", "variant", "dataset", "method"),
    }


def _claims(run: RunFolder) -> dict[str, Any]:
    fits, accuracy, speed = run.rows("short_fits.csv"), {}, {}
    for name in SETS:
        gap = intervals.mean(run_means(run.rows("seeds.csv"), name)["gap"])
        said = {"word": printed.RANKINGS[name], "margin": printed.similar_within(name)}
        accuracy[name] = gap._asdict() | said | {"verdict": claims.on_the_papers_word(gap, name)}
        speed[name] = {
            key: intervals.ratio(*claims.paired_times(fits, name, "round", column, *pair))._asdict()
            for key, column, *pair in (
                ("training", "train_cpu_seconds", "relu", "fourier"),
                ("prediction", "test_cpu_seconds", "relu", "fourier"),
                ("no_zeros", "train_cpu_seconds", NO_ZEROS, "relu"),
            )
        }
    judged = verdicts.claims(run)
    figure_1, equation_3 = claims.sensitivity_gaps(run.paper.screen, SETS)
    sparse = [(*key, *ratio) for key, (ratio, _) in sparse_ratios(run.rows("sparse.csv")).items()]
    columns = ["dataset", "zeros", "estimate", "low", "high"]
    return {
        "verdicts": [claim.verdict for claim in judged],
        "accuracy": accuracy,
        "decades": {"figure_1": figure_1._asdict(), "equation_3": equation_3._asdict()},
        "good_to_the_end": sum(_relu_is_good_to_the_end(run.paper, name) for name in SETS),
        "speed": speed,
        "sparse": _nested(pd.DataFrame(sparse, columns=columns), "dataset", "zeros"),
    }


def _relu_is_good_to_the_end(results: Results, name: str) -> bool:
    """Whether ReLU is still within two points of its best at the grid's largest bandwidth."""
    curve = mean_curve(results, name, "relu")
    return bool(curve is not None and curve.iloc[-1] >= curve.max() - 0.02)


def _causes(run: RunFolder) -> dict[str, Any]:
    rows, spectra, tuned = all_fits(run), run.rows("spectra.csv"), run.rows("tuned.csv")
    tail = spectra[spectra["rank"] == spectra["dataset"].map(_middle_rank(spectra))]
    by_solver = rows["stage"].map(lambda stage: stage.split(",")[0])
    by_solver = by_solver.replace({"all together": "preconditioned"})
    real = rows.assign(solver=by_solver, edge=rows["edges"].notna()).query("n_features == 2000")
    tuned = tuned.query("n_features == 2000 and method in ('relu', 'fourier', 'nystroem')")
    few = run.rows("sweep.csv").query("dataset == 'covtype' and n_features == 100")
    samplers = tuned.assign(sampler=tuned["settings"].str.extract(r"sampling=(\w+)"))
    checked = rows.eval("moved = tighter_accuracy - accuracy").dropna(subset="moved")
    largest = checked.sort_values("moved", key=abs, ascending=False)
    return {
        "explain": _nested(gaps(rows).eval("estimate = gap"), "dataset", "stage"),
        "on_an_edge": real.groupby("solver")["edge"].agg(["sum", "size"]).T.to_dict(),
        "edge_gain": real.groupby("solver")["edge_gain"].max().fillna(0).to_dict(),
        "penalty_shift": _means(run.rows("converged.csv"), "log10_penalty_shift", "dataset"),
        "tighter": _nested(largest, "dataset", "method", only="moved"),
        "at_100_features": _means(few, "accuracy", "method"),
        "tuned": _means(tuned, "accuracy", "dataset", "method"),
        "samplers": _nested(samplers, "dataset", "method", only="sampler"),
        "middle_share": _means(
            tail.eval("share = eigenvalue / trace"), "share", "dataset", "method"
        ),
    }


def benchmark_gaps(run: RunFolder) -> pd.DataFrame:
    """ReLU's score minus Fourier's on each set, at each N and between their exact kernels.

    Each interval holds on its own. The exact kernels have the `n_components` "exact".
    """
    fits, keys = comparison(run)._outcomes, ["dataset", "method", "repeat"]
    # The exact machines share the maps' splits, and so the columns that describe those.
    splits = fits.drop_duplicates(keys).drop(columns="score")
    exact = run.rows("comparison_exact.csv")[[*keys, "score"]].merge(splits, on=keys)
    both = pd.concat([fits.astype({"n_components": str}), exact.assign(n_components="exact")])
    within = ["metric", "dataset", "n_components"]
    return paired(both, [("relu", "fourier")], within, n_intervals=1)


def _maps(run: RunFolder) -> dict[str, Any]:
    result, estimate = comparison(run), "estimate = difference"
    correlations = error_and_score(run)
    few = run.rows("comparison.csv").query("n_components == 64 and method in ('relu', 'fourier')")
    fourier = few.query("method == 'fourier'").eval("lead = score - linear")
    return {
        "kernels": _nested(benchmark_gaps(run).eval(estimate), "dataset", "n_components"),
        "maps": _nested(result.by_size.eval(estimate), "method", "metric", "n_components"),
        "best": _nested(best_maps(result).eval(estimate), "metric", "n_components"),
        "over_linear": _means(fourier, "lead", "dataset"),
        "edge_at_64": few["edges"].notna().mean(),
        "correlation": {
            among: _means(correlations, among, "n_components") for among in ("all", "cosines")
        },
    }


def _theorems(run: RunFolder) -> dict[str, Any]:
    tables = tables_of(run)
    checks = curves.checks(tables["maurey"], tables["composition"]).reset_index()
    widest = tables["universality"].query("n_nodes == n_nodes.max()")
    sizes = {"epsilon": 0.1, "delta": 0.05, "radius": 1}
    return {
        "checks": _nested(checks, "index"),
        "universality": _means(widest, "max_error", "activation"),
        "depth": {
            target: _means(rows[rows["width"] == rows["model"].map(top)], "test_mse", "model")
            for target, rows in tables["depth"].groupby("target")
            if len(top := rows.groupby("model")["width"].max())
        },
        "risk_share": tables["learning_rate"].eval("excess_risk / bound").max(),
        "features_for": {str(c): required_sizes(**sizes, norm=c).features for c in (1, 10)},
    }


def _table1(results: Results) -> dict[str, Any]:
    rows = [
        (c.dataset, c.method, c.ours.mean(), c.ours.std(ddof=0), c.mean, c.deviation, c.agrees)
        for c in table_cells(results)
    ]
    columns = ["dataset", "method", "mean", "deviation", "paper", "paper_deviation", "agrees"]
    return _nested(pd.DataFrame(rows, columns=columns), "dataset", "method")


def _middle_rank(spectra: pd.DataFrame) -> pd.Series:
    """For each set, the largest rank kept that is at most N/2."""
    half = spectra.groupby("dataset")["rank"].transform("max") / 2
    return spectra[spectra["rank"] <= half].groupby("dataset")["rank"].max()


def _means(rows: pd.DataFrame, column: str, *keys: str) -> Any:
    means = rows.groupby(list(keys), sort=False)[column].mean().reset_index()
    return _nested(means, *keys, only=column)


def _nested(table: pd.DataFrame, *keys: str, only: str | None = None) -> Any:
    """A dictionary for each key in turn, and then the row, or `only` one of its cells."""
    if not keys:
        row = json.loads(table.iloc[0].to_json(double_precision=15))
        return row[only] if only else row
    groups = table.groupby(keys[0], sort=False)
    return {str(key): _nested(own, *keys[1:], only=only) for key, own in groups}
