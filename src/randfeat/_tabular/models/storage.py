"""The model file: a zip archive of `model.json` and NumPy arrays, with no pickle.

Files that users have saved must load for ever. So whenever the meaning of a field changes,
`VERSION` goes up, and `load` goes on reading the older versions. The archive's checksums reveal
damage.

model.json has the `format` and `version`, the `schema` (columns, target, classes, how the file was
read), the `encoder`'s statistics and levels, the `target_scale` and the `estimator`'s settings. The
arrays are `center` and `scale`, applied to an encoded row; the inner `random_weights` and
`random_offset`; and the outer `coef` and `intercept`. A model with `features="auto"` is a blend of
several models, and has separate arrays for each of them.
"""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from randfeat._core.families import FeatureFamily
from randfeat._errors import InputError
from randfeat._estimators.state import FamilyError, export_state, restore_state
from randfeat._files import atomic
from randfeat._machine import require_memory
from randfeat._tabular.models.model import TableModel
from randfeat._tabular.models.scale import TargetScale
from randfeat._tabular.reading.encoder import Encoder
from randfeat._tabular.reading.schema import Schema

FORMAT, VERSION = "randfeat model", 4
_MANIFEST = "model.json"


def save(model: TableModel, path: Path) -> None:
    """Write `model` to the file `path` atomically. Equal models always give identical bytes."""
    state, arrays = export_state(model.estimator)
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "schema": model.schema.model_dump(),
        "encoder": model.encoder.model_dump(),
        "target_scale": model.scale.model_dump(),
        "estimator": state,
    }
    with atomic(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        # A bare ZipInfo has a fixed timestamp, which keeps the bytes reproducible.
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest, indent=1))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def load(path: Path, family: FeatureFamily | None = None) -> TableModel:
    """Read the model file at `path`, and raise an `InputError` if it is damaged or is no model.

    Loading runs no code from the file. So a model that was fitted with a user-defined family of
    features needs that family passed in as `family`.
    """
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            raise InputError(f"{path} is not a randfeat model; `randfeat fit` writes one")
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            require_memory(2 * size, f"loading {path}", "the file may be damaged")
            manifest = _manifest(archive, path)
            arrays = {
                name.removesuffix(".npy"): np.load(
                    io.BytesIO(archive.read(name)), allow_pickle=False
                )
                for name in archive.namelist()
                if name.endswith(".npy")
            }
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, json and NumPy each have errors of their own
        raise _damaged(path, error) from error
    try:
        return _assemble(manifest, arrays, family)
    except FamilyError as error:
        raise InputError(
            f"{path}: {error} Give --features as it was given to `randfeat fit`."
        ) from error
    except (KeyError, ValueError) as error:
        raise _damaged(path, error) from error


def _manifest(archive: zipfile.ZipFile, path: Path) -> dict[str, Any]:
    """Read model.json from a model's `archive`, and check its format and version.

    `path` names the file in error messages.
    """
    manifest = json.loads(archive.read(_MANIFEST)) if _MANIFEST in archive.namelist() else {}
    if manifest.get("format") != FORMAT:
        raise InputError(
            f"{path} is not a randfeat model, or is damaged; give a file that `randfeat fit` wrote"
        )
    if manifest["version"] not in range(1, VERSION + 1):
        raise InputError(
            f"{path} is a model of version {manifest['version']}, and this randfeat reads "
            f"versions 1 to {VERSION}; upgrade randfeat"
        )
    return manifest


def _assemble(
    manifest: dict[str, Any], arrays: dict[str, Any], family: FeatureFamily | None
) -> TableModel:
    """Build a model from a file's parsed model.json (`manifest`) and its `arrays`, by name.

    `family` is the user-defined family of features, if the model has one. A `ValueError` is raised
    if the schema, the encoder and the estimator do not match each other.
    """
    schema = Schema.model_validate(manifest["schema"])
    encoder = Encoder.model_validate(manifest["encoder"])
    estimator = restore_state(manifest["estimator"], arrays, family)
    if (
        encoder.width != estimator.n_features_in_
        or list(getattr(estimator, "classes_", [])) != list(range(len(schema.classes)))
        or not {each.name for each in encoder.inputs} <= set(schema.columns)
    ):
        raise ValueError(
            "its parts do not fit together: the estimator, preprocessing and schema disagree on "
            "columns or classes"
        )
    scale = TargetScale.model_validate(manifest["target_scale"] if manifest["version"] > 1 else {})
    return TableModel(schema, encoder, estimator, scale)


def _damaged(path: Path, error: Exception) -> InputError:
    """Return the error that reports the model file `path` as damaged, with `error` as the cause."""
    cause = str(error).partition("\n")[0].rstrip(".")[:120] or type(error).__name__
    return InputError(f"{path} is a damaged model ({cause}); copy it again, or fit it again")
