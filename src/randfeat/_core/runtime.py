"""Process-wide settings. Commands and jobs apply them; the library never does."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

from randfeat._core.backend import no_native_stderr, tf
from randfeat._machine import usable_cpus

#: What OpenMP, each kind of BLAS and Arrow read when they load. Arrow computes on OpenMP's number.
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "ARROW_IO_THREADS",
)


def limit_threads(n: int | None) -> None:
    """Limit BLAS, OpenMP and Arrow to n threads, be they loaded yet or not. None sets no limit."""
    if n is None:
        return
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(n)))
    threadpool_limits(n)
    if arrow := sys.modules.get("pyarrow"):
        arrow.set_cpu_count(n)
        arrow.set_io_thread_count(n)


def start(threads: int | None = None) -> None:
    """Load TensorFlow quietly, on its fast kernels, with that many threads (default: all CPUs).

    TensorFlow fixes its thread pools at its first operation, so in a process that has loaded
    it already this only limits the other libraries.
    """
    limit_threads(threads)
    if "tensorflow" in sys.modules:
        return
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # Off by default on many CPUs. It makes the cosine 2.5 times as fast.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    # Jobs that share a GPU must not each claim all of its memory.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    with no_native_stderr(), _lean_import():
        tf.config.threading.set_intra_op_parallelism_threads(threads or usable_cpus())
        tf.config.threading.set_inter_op_parallelism_threads(1)
        tf.config.experimental.enable_tensor_float_32_execution(False)  # true float32 on a GPU
        tf.get_logger().setLevel("ERROR")
        tf.constant(0)  # looks for devices, aloud


@contextmanager
def _lean_import() -> Iterator[None]:
    """Import TensorFlow without Keras or garbage collection, to save time and 170 MB.

    TensorFlow imports Keras if it can, and otherwise on first use. The garbage collector finds
    nothing to free among the modules, now or later.
    """
    sys.modules["keras"] = None  # type: ignore[assignment]
    gc.disable()
    try:
        yield
    finally:
        del sys.modules["keras"]
        gc.freeze()
        gc.enable()
