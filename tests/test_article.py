"""The article builds from the published rows, and each of its assertions can fail."""

import re
import shutil

import numpy as np
import pytest
import typst
from support import REPO

from article.build import assertions, build
from randfeat._home import PUBLISHED
from randfeat._tidy import read_csv, write_csv

pytestmark = pytest.mark.slow
TEXT = (REPO / "article/main.typ").read_text(encoding="utf-8")
OF_METHODS = ["screen", "trials", "authors_cells", "short_fits", "seeds", "spectra"]
OF_METHODS += ["tuned", "converged", "comparison_exact", "sweep"]


def swap(column, first, second):
    return lambda rows: rows.replace({column: {first: second, second: first}})


def shift(column, by, where):
    return lambda rows: rows.assign(**{column: rows[column] + by * rows.eval(where)})


def scale(column, by):
    return lambda rows: rows.assign(**{column: rows[column] * by})


def reverse(column):
    return lambda rows: rows.assign(**{column: rows[column].max() - rows[column]})


def shuffle(column):
    rng = np.random.default_rng(0)
    return lambda rows: rows.assign(**{column: rng.permutation(rows[column])})


#: Each alters some of the tables at once.
ALTERATIONS = [
    dict.fromkeys(OF_METHODS, swap("method", "relu", "fourier"))
    | {
        "comparison": reverse("score"),
        "ablations": scale("accuracy", 0.7),
        "sparse": swap("product", "dense", "scipy"),
        "explain": lambda rows: scale("weight_norm", 0.5)(swap("method", "relu", "fourier")(rows)),
        "theory/universality": swap("activation", "relu", "linear"),
        "theory/maurey": scale("l2_error", 2),
        "theory/composition": scale("frobenius", 2),
        "theory/depth": reverse("test_mse"),
        "theory/learning_rate": scale("excess_risk", 100),
    },
    {
        "trials": scale("accuracy", 0.5),
        "seeds": shift("accuracy", -0.02, "dataset == 'mnist'"),
        "short_fits": lambda rows: shift("test_cpu_seconds", 1, "method != 'relu'")(
            shift("train_cpu_seconds", 1, "method != 'relu'")(rows)
        ),
        "explain": shift("accuracy", -0.1, "stage != 'protocol' and method == 'relu'"),
        "converged": shift("accuracy", -0.1, "method == 'relu'"),
        "comparison": lambda rows: scale("linear", 0.5)(
            shift("score", 0.1, "method in ('sobol', 'relu')")(rows)
        ),
        "ablations": shift("accuracy", 0.1, "variant == '50 epochs' and method == 'relu'"),
        "sparse": shift("train_cpu_seconds", 9, "product != 'dense'"),
    },
    {
        "seeds": shuffle("log10_gamma"),
        "trials": scale("log10_rate", 0.5),
        "explain": shuffle("accuracy"),
        "converged": shuffle("accuracy"),
        "comparison_exact": shuffle("score"),
        "comparison": shift("score", 0.2, "dataset == 'mnist' and method != 'fourier'"),
        "spectra": shift("eigenvalue", 1, "method == 'fourier'"),
        "tuned": shift("accuracy", 0.1, "method == 'nystroem'"),
    },
]


def altered(folder, changes):
    shutil.copytree(PUBLISHED, folder)
    for name, change in changes.items():
        write_csv(folder / f"{name}.csv", change(read_csv(folder / f"{name}.csv")))
    return folder


def test_it_builds_within_its_limits(tmp_path):
    build(PUBLISHED, tmp_path / "article.pdf", tmp_path / "overview.png")
    for pdf in (tmp_path / "article.pdf", PUBLISHED / "article.pdf"):
        content = pdf.read_bytes()
        assert len(content) < 1_000_000
        assert 6 <= len(re.findall(rb"/Type ?/Page\b", content)) <= 12
        assert not re.search(rb"/Subtype ?/Image", content)  # every figure is vector


def test_every_assertion_holds_and_fails_under_some_alteration(tmp_path):
    published = assertions(PUBLISHED)
    assert len(published) == TEXT.count("#given(")
    assert all(each["holds"] for each in published)
    worlds = [assertions(altered(tmp_path / str(i), each)) for i, each in enumerate(ALTERATIONS)]
    never_failed = [
        own["sentence"]
        for own, *others in zip(published, *worlds, strict=True)
        if all(other["holds"] for other in others)
    ]
    assert never_failed == []


def test_a_build_on_other_results_names_the_sentence(tmp_path):
    results = altered(tmp_path / "results", {"comparison": shift("score", 0.1, "method == 'relu'")})
    with pytest.raises(typst.TypstError, match="no longer bear out: In a benchmark of exact"):
        build(results, tmp_path / "article.pdf", tmp_path / "overview.png")
    assert not (tmp_path / "article.pdf").exists()
