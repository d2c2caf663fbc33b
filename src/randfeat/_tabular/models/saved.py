"""`randfeat.load_model`, the Python interface to a model file that `randfeat fit` wrote."""

import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from randfeat._core.families import FeatureFamily
from randfeat._errors import InputError
from randfeat._tabular.models.model import TableModel
from randfeat._tabular.models.storage import load
from randfeat._tabular.reading.frames import read_frame
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.table import Array


class SavedModel:
    """Predicts from a DataFrame as `randfeat predict` does from a file. `load_model` makes one.

    Columns are matched by name, and others are ignored. They may hold text, dates and missing
    values. Whatever the command would print as a note, such as a category that was not seen in
    training, is a `UserWarning`.

    Attributes
    ----------
    target : str
        The name of the column that is predicted.
    columns : list of str
        The columns that the model needs.
    classes_ : ndarray or None
        The labels, or None for regression. They are integers or booleans if all were written so,
        and otherwise text as it was spelt in training.
    """

    def __init__(self, model: TableModel) -> None:
        self._model = model
        self.target = model.schema.target
        self.columns = [each.name for each in model.encoder.inputs]
        self.classes_ = _labels(model.schema.classes) if model.schema.classes else None

    def __repr__(self) -> str:
        return f"<randfeat model: {self._model.schema.task} of {self.target!r}>"

    def predict(self, frame: pd.DataFrame) -> Array:
        """Return the predicted label or number for each row of `frame`, in order."""
        predicted = np.concatenate([self._model.predict(x) for x in self._encoded(frame)])
        return predicted if self.classes_ is None else self.classes_[predicted]

    def predict_proba(self, frame: pd.DataFrame) -> Array:
        """Return an array (rows, classes) of probabilities, ordered as `classes_`."""
        if not self._model.has_probabilities:
            raise InputError(
                "This model gives no probabilities; use `predict`, or fit a classifier with "
                "`randfeat fit --solver logistic`."
            )
        return np.concatenate([self._model.probabilities(x) for x in self._encoded(frame)])

    def _encoded(self, frame: pd.DataFrame) -> Iterator[Array]:
        """Convert the DataFrame `frame` to the model's numeric input, as batches of rows.

        A warning is issued for anything that the user should check, such as missing values or
        categories that were not seen in training.
        """
        if not isinstance(frame, pd.DataFrame):
            raise TypeError(f"Give a pandas DataFrame, not {type(frame).__name__}.")
        schema = self._model.schema
        inputs = self._model.inputs(schema.cells(read_frame(frame, schema.columns), ReadOptions()))
        for note in inputs.table.notes:
            warnings.warn(note, stacklevel=3)
        return (x for _, x in self._model.batches(inputs.columns, len(frame)))


def load_model(path: str | os.PathLike[str], features: FeatureFamily | None = None) -> SavedModel:
    """Open a file that `randfeat fit` wrote. This runs no code from it, and loads no TensorFlow.

    Parameters
    ----------
    path : str or path
        The model file.
    features : FeatureFamily, optional
        Needed only if the model was fitted with a family of your own.

    Returns
    -------
    SavedModel
        It has `predict(frame)`, `predict_proba(frame)`, `target`, `columns` and `classes_`.

    Examples
    --------
    After `randfeat fit wine.csv --target cultivar --out wine.model`:

    >>> import pandas as pd
    >>> from randfeat import load_model
    >>> model = load_model("wine.model")
    >>> model.target
    'cultivar'
    >>> model.predict(pd.read_csv("wine.csv")).shape
    (178,)
    """
    return SavedModel(load(Path(path), features))


def _labels(classes: tuple[str, ...]) -> Array:
    """Convert class labels from text to integers or booleans, if all of them are written as such.

    This matches the types that pandas would read. Labels such as "007", whose spelling a conversion
    would lose, stay text.
    """
    if all(re.fullmatch(r"[-+]?(0|[1-9]\d{0,17})(\.0)?", label) for label in classes):
        return np.array([int(label.removesuffix(".0")) for label in classes])
    if sorted(label.lower() for label in classes) == ["false", "true"]:
        return np.array([label.lower() == "true" for label in classes])
    return np.array(classes, dtype=object)
