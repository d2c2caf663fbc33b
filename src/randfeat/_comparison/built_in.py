"""The feature maps that a comparison knows by name: every family, and six from the literature."""

from dataclasses import replace

from sklearn.kernel_approximation import Nystroem

from randfeat._comparison.methods import FamilyMethod, Method, Setting
from randfeat._comparison.names import OTHER_MAPS
from randfeat._comparison.transformers import TransformerMethod
from randfeat._core.families import FAMILIES
from randfeat._errors import InputError
from randfeat._estimators.nystroem import NystroemFeatures
from randfeat._estimators.transformers import RandomFourierFeatures, RandomReLUFeatures

_TRANSFORMERS = {
    "quadrature": RandomFourierFeatures(sampling="quadrature"),
    "leverage": RandomFourierFeatures(sampling="leverage"),
    "nystroem": NystroemFeatures(),
    "nystroem_kmeans": NystroemFeatures(landmarks="kmeans"),
    "rpcholesky": NystroemFeatures(landmarks="rpcholesky"),
    "pairs": RandomReLUFeatures(sampling="pairs"),
}


def built_in_method(name: str, kind: str, grid: tuple[Setting, ...] | None) -> Method:
    """Return the built-in feature map `kind`, such as "relu", ready to be compared.

    `name` is what the results will call it. `grid` lists the hyperparameter settings to try, and
    None selects the default grid of kernel bandwidths.
    """
    if kind in FAMILIES:
        return FamilyMethod(name, FAMILIES[kind], grid, is_built_in=True)
    if kind not in OTHER_MAPS:
        raise InputError(f"{kind!r} is not one of {', '.join([*FAMILIES, *OTHER_MAPS])}")
    if kind == "nystroem" and any(set(setting) != {"gamma"} for setting in grid or ()):
        return TransformerMethod.of(name, Nystroem(), grid)  # which has other kernels too
    method = replace(TransformerMethod.of(name, _TRANSFORMERS[kind], grid), is_built_in=True)
    if kind == "pairs":  # these features take their scale from the rows, and have no bandwidth
        return replace(method, grid=grid or ({},), bandwidth_name=None, learns_from_y=True)
    return method
