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
    """Import and configure TensorFlow for this process, with `threads` threads (default: all CPUs).

    Its start-up messages are hidden, and its faster oneDNN operations are turned on. A given
    `threads` also limits BLAS, OpenMP and Arrow. If TensorFlow is already imported, only those
    other libraries are limited, because it fixes its thread pools at its first operation.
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
    """Block the import of Keras and pause garbage collection within the `with` block.

    Importing TensorFlow in the block then saves time and 170 MB. TensorFlow still imports Keras
    later if it needs it. Objects that exist at the end are exempt from later garbage collection.
    """
    sys.modules["keras"] = None  # type: ignore[assignment]
    gc.disable()
    try:
        yield
    finally:
        del sys.modules["keras"]
        gc.freeze()
        gc.enable()
