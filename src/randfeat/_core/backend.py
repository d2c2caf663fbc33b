"""TensorFlow, loaded on first use: importing it takes seconds and hundreds of megabytes."""

import functools
import importlib
import logging
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from randfeat._errors import InputError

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
#: Whether this process was forked from one in which TensorFlow was running.
_forked = False
#: Two threads that both hid stderr could leave it hidden.
_loading = threading.Lock()


def _note_fork() -> None:
    """Record in a forked child process whether TensorFlow was already running in its parent.

    A fork copies TensorFlow's thread pools without their threads, so any operation would hang. Only
    its private context tells whether it has made those pools, or has just been imported.
    """
    global _forked
    module = sys.modules.get("tensorflow.python.eager.context")
    _forked = bool(module and getattr(module.context_safe(), "_initialized", False))


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_note_fork)


@contextmanager
def using_tensorflow() -> Iterator[None]:
    """Load TensorFlow and keep it to full float32 precision within the block.

    Raises `InputError` at once if TensorFlow cannot run here, as in a forked process.
    """
    if _forked:
        raise InputError(
            "TensorFlow cannot run in a process that was forked after it had started: "
            'create the workers with multiprocessing.get_context("spawn"), or use joblib.'
        )
    with _loading:
        _load_quietly()
    if not tf.executing_eagerly():
        raise InputError(
            "randfeat needs TensorFlow's eager execution: call it outside tf.function and "
            "tf.Graph, and without tf.compat.v1.disable_eager_execution()."
        )
    # By default, recent GPUs round the factors of a float32 product to three digits (TF32).
    rounds = tf.config.experimental.tensor_float_32_execution_enabled()
    tf.config.experimental.enable_tensor_float_32_execution(False)
    tf.get_logger().addFilter(_is_not_about_retracing)
    try:
        yield
    finally:
        tf.get_logger().removeFilter(_is_not_about_retracing)
        if rounds:
            tf.config.experimental.enable_tensor_float_32_execution(True)


def _is_not_about_retracing(record: logging.LogRecord) -> bool:
    """Return False for a log record that is TensorFlow's warning about retracing a function.

    As a logging filter, this hides that warning. It is harmless here, because a function has to be
    traced again for each new family of random features.
    """
    return "triggered tf.function retracing" not in record.getMessage()


@functools.cache
def _load_quietly() -> None:
    """Import TensorFlow and let it look for GPUs, without printing its start-up messages.

    Any environment variables that the import changes are restored afterwards.
    """
    environment = dict(os.environ)
    with no_native_stderr(), warnings.catch_warnings():
        tf.config.list_physical_devices()
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
    os.environ.update(environment)


@contextmanager
def no_native_stderr() -> Iterator[None]:
    """Hide what TensorFlow's C++ libraries print as they load, before they read the log level."""
    sys.stderr.flush()
    saved, null = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(null)


def traced(*, xla: bool = False) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """Return a decorator like `tf.function` that does not import TensorFlow until the first call.

    Each new value of a Python number or string argument builds a new graph, so wrap numbers that
    vary with `scalar`. With `xla=True` the graph is compiled by XLA, again for each new input
    shape.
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
    """Return `value` as a float32 array with no dimensions, to be passed to a `tf.function`.

    TensorFlow builds a new graph for each new Python number, but reuses its graph for an array.
    """
    return np.asarray(value, dtype=np.float32)
