"""Loading and validating config.yaml, and the conda environment's list of packages."""

import re
from importlib.metadata import packages_distributions

import pytest
import yaml
from support import REPO

from randfeat._errors import InputError
from randfeat._replication.run.config import load


def config(text="{}"):
    return load(REPO / "config.yaml", yaml.safe_load(text))


def test_the_defaults_are_the_protocol():
    default = config()
    n_points = sum(len(d.log10_gamma) * len(d.log10_rate) for d in default.datasets.values())
    assert len(default.methods) * n_points * default.folds == 13_320
    assert len(default.methods) * len(default.selected) * default.trials == 140
    assert default.datasets["checkboard"].log10_gamma[-3:] == (2.0, 2.2, 2.4)
    assert default.seed == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sede: 1", "sede: unknown key (did you mean seed?)"),
        ("n_features: 100", "n_features: unknown key (did you mean datasets.sine.n_features?"),
        ("epochs: 9", "that is --config 'training={epochs: 9}')"),
        ("training: {epoch: 3}", "training.epoch: unknown key (did you mean epochs?)"),
        ("datasets: {sine: {subsets: 9}}", "datasets.sine.subsets: unknown key"),
        ("datasets: {sien: {subset: 900}}", "datasets.sien: give exactly one of"),
        ("datasets: {spiral: {points: 900}}", "datasets.spiral: 'spiral' is not one of"),
        ("datasets: {sine: {cells: 2}}", "datasets.sine.cells: this set has no cells"),
        ("datasets: {sine: {target: y}}", "datasets.sine: target does not apply"),
        ("datasets: {sine: {subset: 100}}", "datasets.sine.subset: 100 rows in 5 folds leave 80"),
        ("datasets: {sine: {log10_rate: {stop: -9}}}", "log10_rate: stop (-9) is below start"),
        ("datasets: {sine: {log10_rate: {step: 0}}}", "datasets.sine.log10_rate.step: input"),
        ("datasets: {sine: {log10_rate: []}}", "datasets.sine.log10_rate"),
        ("datasets: {sine: {radius: .nan}}", "datasets.sine.radius"),
        ("folds: 1", "folds: input should be greater than or equal to 2, not 1"),
        ("figures: {widht: 5}", "figures.widht: unknown key (did you mean width?)"),
        ("families: {relu: 'a.py:A'}", "families.relu: that name is built in"),
        ("families: {mine: {log10_rate: 1}}", "families.mine.features: give a class"),
        ("datasets: {new: {source: {files: {}}}}", "needs one file named like train-images"),
        ("tuned: {datasets: {sine: {methods: [tanh]}}}", "on sine: 'tanh' is not one of"),
        ("seed: -1", "seed:"),
        ("only: sine,mnsit", "only: 'mnsit' is not one of"),
        ("methods: relu,relu", "methods: one is named twice"),
        ("pin: writers", "pin: 'writers' is not one of authors"),
        ("pin: {sine: {tanh: [0, 0]}}", "pin.sine: 'tanh' is not one of"),
        ("ablations: {variants: {x: {trails: 1}}}", "ablations.variants.x.trails: unknown key"),
        ("ablations: {variants: {x: {sweep: {}}}}", "ablations.variants.x.sweep: unknown key"),
        ("ablations: {variants: {protocol: {trials: 1}}}", "that name is the baseline's"),
        ("families: {sobol: 'a.py:A'}", "families.sobol: that name is built in"),
        ("families: {nystroem: 'a.py:A'}", "families.nystroem: that name is built in"),
        ("families: {relu: {files: [a]}}", "families.relu.files: only a family of your own"),
    ],
)
def test_an_invalid_setting_is_named_in_the_error(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        config(text)


def test_values_arrive_as_strings_from_the_command_line():
    given = config("{only: 'adult, sine', pin: 'null', datasets: {sine: {radius: 1e-3}}}")
    assert (given.selected, given.pin) == (["sine", "adult"], {})
    assert given.datasets["sine"].radius == 0.001


def test_the_conda_environment_has_every_library_that_a_job_may_import():
    environment = yaml.safe_load((REPO / "envs/environment.yaml").read_text())
    listed = {pin.partition("==")[0].lower() for pin in environment["dependencies"][-1]["pip"]}
    package, imported = REPO / "src/randfeat", set()
    outside_jobs = {
        *package.glob("_cli/*"),
        package / "_replication/run/internals.py",
        package / "layers.py",
    }
    for path in (
        set(package.rglob("*.py")) - outside_jobs - {package / "_replication/run/progress.py"}
    ):
        text = path.read_text(encoding="utf-8")
        imported |= set(re.findall(r"^ *(?:from|import) (\w+)", text, re.M))
    providers = packages_distributions()
    lacking = [
        module
        for module in imported & set(providers) - {"randfeat"}
        if listed.isdisjoint(name.lower() for name in providers[module])
    ]
    assert "yaml" in imported
    assert not lacking


def test_the_conda_environment_has_the_pinned_versions():
    environment = yaml.safe_load((REPO / "envs/environment.yaml").read_text())
    pins = (REPO / "envs/pins.txt").read_text()
    assert set(environment["dependencies"][-1]["pip"]) <= set(pins.split())
    assert "://" not in pins
