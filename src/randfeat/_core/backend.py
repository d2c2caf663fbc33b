"""TensorFlow, loaded on first use: importing it takes seconds and hundreds of megabytes."""

import functools
import importlib
from collections.abc import Callable
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
#: A `tf.Tensor`, or an array that TensorFlow converts to one.
Tensor: TypeAlias = Any

_P = ParamSpec("_P")
_R = TypeVar("_R")


class _LazyTensorFlow:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # doctest and pickle probe for these
            raise AttributeError(name)
        return getattr(importlib.import_module("tensorflow"), name)


tf: Any = _LazyTensorFlow()


def traced(*, xla: bool = False) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """`tf.function`, applied at the first call.

    Python numbers and strings are part of the trace, so pass what varies through `scalar`.
    XLA compiles again for each shape; without it, one trace serves all.
    """

    def decorate(function: Callable[_P, _R]) -> Callable[_P, _R]:
        @functools.cache
        def graph() -> Callable[_P, _R]:
            return tf.function(function, jit_compile=xla, autograph=False, reduce_retracing=True)

        @functools.wraps(function)
        def call(*args: _P.args, **kwargs: _P.kwargs) -> _R:
            return graph()(*args, **kwargs)

        return call

    return decorate


def scalar(value: float) -> Array:
    """A float32 that a traced function takes as data, so that a new value needs no new trace."""
    return np.asarray(value, dtype=np.float32)
