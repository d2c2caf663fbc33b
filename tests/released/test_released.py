"""What the releases promised. Their code wrote the files beside this one: never renew them."""

import inspect
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import typer
from support import REPO, Run

import randfeat
import randfeat.theory
from randfeat._cli.app import app
from randfeat._replication.run.config import load

HERE = Path(__file__).parent
X = np.random.default_rng(0).normal(size=(60, 3))
LABELS = np.array(["low", "middle", "high"])[np.digitize(X[:, 0], [-0.5, 0.5])]
METHODS = ("transform", "predict", "predict_proba", "decision_function")
LATER_TARGETS = ("authors_cells", "comparison", "sweep")
LATER_RELEASES = sorted(f"{p.parent.name}/{p.stem}" for p in HERE.glob("estimators?/*.pickle"))


def released(part):
    return json.loads((HERE / "interface.json").read_text(encoding="utf-8"))[part]


def pickled(name):
    return pickle.loads((HERE / f"{name}.pickle").read_bytes())


def arguments(function):
    """Each argument's name, kind and default, in order."""
    parameters = inspect.signature(function).parameters.values()
    return [f"{p.name} {p.kind.name} {p.default!r}" for p in parameters]


def flags():
    commands = typer.main.get_command(app).commands
    return {
        name: sorted(flag for p in command.params for flag in (*p.opts, *p.secondary_opts))
        for name, command in commands.items()
    }


def test_public_names_keep_their_arguments():
    for name, promised in released("arguments").items():
        found = randfeat
        for part in name.split("."):
            found = getattr(found, part)
        now = arguments(found)
        assert set(promised) <= set(now), name
        positional = [argument for argument in promised if "KEYWORD_ONLY" not in argument]
        assert now[: len(positional)] == positional, name


def test_commands_keep_their_flags():
    for command, promised in released("flags").items():
        assert set(promised) <= set(flags()[command]), command


def test_a_config_with_every_released_key_is_accepted():
    config = load(REPO / "config.yaml", released("config"))
    assert config.selected[-1] == "mine"


@pytest.mark.filterwarnings("ignore:X has outliers", "ignore:.*beyond the training range")
@pytest.mark.parametrize("name", [*released("attributes"), *LATER_RELEASES])
def test_a_pickled_estimator_gives_what_it_gave(name):
    estimator, outputs = pickled(name)
    assert outputs
    for method, expected in outputs.items():
        actual = getattr(estimator, method)(X)
        if expected.dtype.kind == "f":
            np.testing.assert_allclose(actual, expected, atol=1e-6)
        else:
            assert list(actual) == list(expected)


@pytest.mark.parametrize("name", released("attributes"))
def test_a_pickled_estimator_fits_again_with_the_same_attributes(name):
    estimator, _ = pickled(name)
    estimator.fit(X, X[:, 0] if "regressor" in name else LABELS)
    assert all(hasattr(estimator, attribute) for attribute in released("attributes")[name])


@pytest.mark.parametrize("name", ["classifier-sgd", "estimators2/classifier-sgd"])
def test_a_pickled_estimator_trains_further(name):
    estimator, _ = pickled(name)
    before = estimator.coef_.copy()
    assert estimator.partial_fit(X, LABELS).score(X, LABELS) > 0.8
    assert not np.array_equal(estimator.coef_, before)


def test_targets_and_output_files_are_still_made(tmp_path):
    planned = Run(tmp_path)(*released("targets"), *LATER_TARGETS, "--dry-run")
    assert [path for path in released("outputs") if path not in planned] == []
