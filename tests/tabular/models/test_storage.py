"""The model file."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from randfeat._errors import InputError
from randfeat._tabular.models import fitting, storage
from randfeat._tabular.models.predictions import as_csv
from randfeat._tabular.reading.labelled import load_training
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.split import split

FIXTURES = Path(__file__).parent / "version1"
MODEL, ROWS = FIXTURES / "classifier.model", FIXTURES / "rows.csv"


def predictions(model, path):
    inputs = model.read(path, ReadOptions())
    return "".join(as_csv(model, inputs, [], model.has_probabilities))


def rewritten(path, change):
    """A copy of the fixture with valid checksums, after `change` has edited its parts."""
    with zipfile.ZipFile(MODEL) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(parts["model.json"])
    change(manifest, parts)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (parts | {"model.json": json.dumps(manifest)}).items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return path


@pytest.mark.parametrize(
    "path",
    sorted(FIXTURES.parent.glob("version*/*.model")),
    ids=lambda p: f"{p.parent.name}-{p.stem}",
)
def test_a_released_file_predicts_as_it_did_when_saved(path):
    found = predictions(storage.load(path), path.with_name("rows.csv"))
    pd.testing.assert_frame_equal(
        pd.read_csv(io.StringIO(found)), pd.read_csv(path.with_suffix(".csv")), atol=1e-4
    )


def test_the_file_can_be_applied_with_numpy_alone():
    parts = np.load(MODEL, allow_pickle=False)
    model = storage.load(MODEL)
    inputs = model.read(ROWS, ReadOptions())
    x = model.encoder.transform(inputs.columns, np.arange(len(inputs.table)))
    inner = (x - parts["center"]) / parts["scale"] @ parts["random_weights"] + parts[
        "random_offset"
    ]
    features = np.maximum(inner, 0) * np.sqrt(2 / inner.shape[1])
    odds = np.exp(features @ parts["coef"].T + parts["intercept"])
    expected = pd.read_csv(FIXTURES / "classifier.csv").iloc[:, 1:]
    np.testing.assert_allclose(odds / odds.sum(axis=1, keepdims=True), expected, atol=1e-4)


TEXT = st.text("aB é\"',;=€\\中", min_size=1, max_size=5).map(lambda text: f"x{text}x")


@settings(derandomize=True, deadline=None, max_examples=12, database=None)
@given(
    labels=st.just([])
    | st.lists(TEXT, min_size=2, max_size=3, unique_by=lambda t: t.replace(" ", "")),
    name=TEXT,
    features=st.sampled_from(["relu", "fourier"]),
    solver=st.sampled_from([None, "ridge"]),
    seed=st.integers(0, 2**32 - 1),
)
def test_a_loaded_model_is_the_saved_one(tmp_path_factory, labels, name, features, solver, seed):
    folder, rng = tmp_path_factory.mktemp("model"), np.random.default_rng(seed)
    frame = pd.DataFrame({name: rng.normal(size=30), "kind": rng.choice(["p", "q", ""], 30)})
    frame["y"] = np.resize(labels, 30) if labels else rng.normal(size=30)
    frame.to_csv(table := folder / "table.csv", index=False)
    labelled = load_training(table, "y", ReadOptions(), None)
    data = split(labelled, None, seed, ReadOptions())
    given = {"features": features, "solver": solver, "n_components": 8, "gamma": 0.5, "alpha": 0.1}
    estimator = fitting.build(data.task, seed, **given)
    model = fitting.refit(
        fitting.tune(estimator, labelled.schema, data), labelled, len(data.y_train)
    )

    storage.save(model, folder / "first")
    loaded = storage.load(folder / "first")
    assert (loaded.schema, loaded.encoder) == (model.schema, model.encoder)
    assert set(loaded.schema.classes) == set(labels)
    assert predictions(loaded, table) == predictions(model, table)
    storage.save(loaded, folder / "second")
    assert (folder / "second").read_bytes() == (folder / "first").read_bytes()


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(place=st.integers(0, MODEL.stat().st_size - 1), bit=st.integers(0, 7), cut=st.booleans())
def test_damage_is_reported_or_harmless(tmp_path_factory, place, bit, cut):
    content = bytearray(MODEL.read_bytes())
    content[place] ^= 1 << bit
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content[:place] if cut else content)
    try:
        model = storage.load(path)
    except InputError as error:
        assert "damaged" in str(error) or "not a randfeat model" in str(error)
    else:  # the bit was in a field that nothing reads, such as a time
        storage.save(model, path)
        storage.save(storage.load(MODEL), intact := path.with_name("intact"))
        assert path.read_bytes() == intact.read_bytes()


def with_pickle(manifest, parts):
    np.save(buffer := io.BytesIO(), np.array([{}], dtype=object))
    parts["coef.npy"] = buffer.getvalue()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, _: manifest.update(version=5), "version 5.*upgrade"),
        (lambda manifest, _: manifest.update(format="other"), "not a randfeat model"),
        (lambda manifest, _: manifest.pop("schema"), "damaged"),
        (lambda manifest, _: manifest["encoder"]["inputs"].pop(), "do not fit together"),
        (lambda manifest, _: manifest["schema"]["classes"].pop(), "do not fit together"),
        (lambda manifest, _: manifest["encoder"]["inputs"][1].update(fill=99), "damaged"),
        (lambda _, parts: parts.pop("coef.npy"), "coef is missing"),
        (with_pickle, "allow_pickle=False"),
    ],
)
def test_what_is_not_a_whole_model_of_this_version_is_refused(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        storage.load(rewritten(tmp_path / "model", change))


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("No space left on device")

    (path := tmp_path / "model").write_text("old")
    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(OSError, match="No space"):
        storage.save(storage.load(MODEL), path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]
