"""Random ReLU and Fourier features, after Sun, Gilbert and Tewari (arXiv:1810.04374).

The names below load on first use, and TensorFlow only when features are first computed.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from randfeat._comparison.benchmark import benchmark
    from randfeat._comparison.compare import compare_features
    from randfeat._comparison.kernels import kernel_error
    from randfeat._core.families import FeatureFamily
    from randfeat._datasets.by_name import load_dataset
    from randfeat._estimators.classifier import RandomFeaturesClassifier
    from randfeat._estimators.nystroem import NystroemFeatures
    from randfeat._estimators.regressor import RandomFeaturesRegressor
    from randfeat._estimators.scaler import ColumnScaler
    from randfeat._estimators.transformers import (
        RandomFeatures,
        RandomFourierFeatures,
        RandomReLUFeatures,
    )
    from randfeat._tabular.models.saved import load_model

    __version__: str

__all__ = [
    "ColumnScaler",
    "FeatureFamily",
    "NystroemFeatures",
    "RandomFeatures",
    "RandomFeaturesClassifier",
    "RandomFeaturesRegressor",
    "RandomFourierFeatures",
    "RandomReLUFeatures",
    "__version__",
    "benchmark",
    "compare_features",
    "kernel_error",
    "load_dataset",
    "load_model",
]

_HOMES = {
    "ColumnScaler": "_estimators.scaler",
    "FeatureFamily": "_core.families",
    "NystroemFeatures": "_estimators.nystroem",
    "RandomFeatures": "_estimators.transformers",
    "RandomFeaturesClassifier": "_estimators.classifier",
    "RandomFeaturesRegressor": "_estimators.regressor",
    "RandomFourierFeatures": "_estimators.transformers",
    "RandomReLUFeatures": "_estimators.transformers",
    "benchmark": "_comparison.benchmark",
    "compare_features": "_comparison.compare",
    "kernel_error": "_comparison.kernels",
    "load_dataset": "_datasets.by_name",
    "load_model": "_tabular.models.saved",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name == "layers":
        return import_module(f"{__name__}.layers")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
