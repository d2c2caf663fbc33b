"""Random features as a Keras layer. Importing this module loads Keras and TensorFlow."""

import math
from typing import Any

import keras
import numpy as np

from randfeat._core.backend import Tensor, tf
from randfeat._core.families import FAMILIES, FeatureFamily
from randfeat._core.features import draw_inner
from randfeat._errors import InputError, blamed_on
from randfeat._estimators.conventions import feature_scale, paper_gamma
from randfeat._estimators.inputs import master_seed, resolve_family
from randfeat._seeds import stream

__all__ = ["RandomFeatures"]


@keras.saving.register_keras_serializable("randfeat", "RandomFeatures")  # saved models name it so
class RandomFeatures(keras.layers.Layer):
    """A layer of N fixed random features, √(2/N) · activation(√(2·gamma) w·x + b).

    It acts on the last axis of its input x, and the random w and b are never trained. With the
    same `seed`, it gives the features of `randfeat.RandomFeatures`. A Keras mask is passed on.
    Under mixed precision it computes in float32 and rounds only its output, since the cosine of
    a large, rounded angle is noise.

    Parameters
    ----------
    features : str or FeatureFamily, default="relu"
        The family of features, which sets the activation and the distribution of w and b. To load
        a saved model with a family of your own, name its class in `custom_objects`.
    n_components : int, default=100
        N, the number of features.
    gamma : float, default=1.0
        The initial bandwidth. The weight `log_gamma` holds it, so loading weights sets it.
    seed : int or None, default=None
        Fixes the random draw of w and b.
    trainable_gamma : bool, default=False
        Whether `log_gamma` is trained.

    Examples
    --------
    >>> import keras
    >>> from randfeat.layers import RandomFeatures
    >>> layer = RandomFeatures("fourier", 200, gamma=0.1, seed=0)
    >>> keras.Sequential([keras.Input((13,)), layer, keras.layers.Dense(3)]).output_shape
    (None, 3)
    """

    def __init__(
        self,
        features: str | FeatureFamily = "relu",
        n_components: int = 100,
        gamma: float = 1.0,
        seed: int | None = None,
        *,
        trainable_gamma: bool = False,
        **keras_arguments: Any,
    ) -> None:
        super().__init__(**keras_arguments)
        if keras.backend.backend() != "tensorflow":
            raise InputError(
                f"RandomFeatures needs Keras's TensorFlow backend, not {keras.backend.backend()}. "
                "Set KERAS_BACKEND=tensorflow before importing Keras."
            )
        if not (isinstance(features, FeatureFamily) or features in FAMILIES):
            raise InputError(
                f"features must be a FeatureFamily or one of {', '.join(FAMILIES)}, "
                f"not {features!r}."
            )
        if not (isinstance(n_components, int | np.integer) and n_components > 0):
            raise InputError(f"n_components must be a positive integer, not {n_components!r}.")
        if not (isinstance(gamma, int | float | np.number) and 0 < gamma < math.inf):
            raise InputError(f"gamma must be a positive number, not {gamma!r}.")
        self.features, self.n_components, self.gamma = features, int(n_components), float(gamma)
        self.seed, self.trainable_gamma = seed, trainable_gamma
        self._family = resolve_family(features)
        self.supports_masking, self.autocast = True, False
        if trainable_gamma:
            self._require_gradient()

    def build(self, input_shape: tuple[Any, ...]) -> None:
        if input_shape[-1] is None:
            raise InputError(
                f"The size of the inputs' last axis must be known, but their shape is "
                f"{input_shape}. Give that size in keras.Input."
            )
        self.input_spec = keras.InputSpec(axes={-1: input_shape[-1]})
        rng = stream(master_seed(self.seed), "features")
        weights, biases = draw_inner(self._family, rng, input_shape[-1], self.n_components)
        self.kernel = self._add("kernel", weights)
        self.bias = self._add("bias", biases)
        self.log_gamma = self._add("log_gamma", np.log(self.gamma), self.trainable_gamma)

    @property
    def compute_dtype(self) -> str:
        """The dtype in which the layer computes: float32, or float64 if its weights are float64.

        This overrides mixed precision, because a `Sequential` model without an `Input` casts its
        inputs to the `compute_dtype` of its first layer, and half precision would round them.
        """
        return "float64" if self.variable_dtype == "float64" else "float32"

    def call(self, inputs: Tensor) -> Tensor:
        stretch, shift = self._bandwidth_factors()
        x, kernel = (
            tf.cast(factor, _product_dtype(self.compute_dtype)) for factor in (inputs, self.kernel)
        )
        z = stretch * tf.cast(keras.ops.matmul(x, kernel), self.compute_dtype) + shift * self.bias
        features = feature_scale(self.n_components) * tf.cast(self._family.activation(z), z.dtype)
        return tf.cast(features, self.dtype_policy.compute_dtype)

    def compute_output_spec(self, inputs: Any) -> Any:
        shape = self.compute_output_shape(inputs.shape)
        return keras.KerasTensor(shape, self.dtype_policy.compute_dtype)

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*input_shape[:-1], self.n_components)

    def get_config(self) -> dict[str, Any]:
        names = ("features", "n_components", "gamma", "seed", "trainable_gamma")
        config = super().get_config() | {name: getattr(self, name) for name in names}
        if isinstance(self.features, FeatureFamily):
            config["features"] = {"class": type(self._family).__name__, "state": vars(self._family)}
        return config

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "RandomFeatures":
        if isinstance(saved := config["features"], dict):
            kind = keras.saving.get_registered_object(name := saved["class"])
            if not (isinstance(kind, type) and issubclass(kind, FeatureFamily)):
                raise InputError(
                    f"This model has a user-defined family of features, so loading it "
                    f"needs custom_objects={{{name!r}: {name}}}."
                )
            family = object.__new__(kind)
            vars(family).update(keras.saving.deserialize_keras_object(saved["state"]))
            config = config | {"features": family}
        return cls(**config)

    def load_own_variables(self, store: Any) -> None:
        """Load the layer's weights from Keras's `store`, matched by their number of dimensions.

        Position cannot be used: Keras saves trainable weights first, so the saved order depends on
        whether the saved layer had `trainable_gamma`.
        """
        saved = [store[key] for key in store.keys()]  # noqa: SIM118 (Keras's store is no dict)
        saved.sort(key=lambda value: -np.ndim(value))
        own = sorted(self.weights, key=lambda weight: -weight.ndim)
        if len(saved) != len(own):
            super().load_own_variables(store)  # which explains the mismatch
        for weight, value in zip(own, saved, strict=True):
            weight.assign(value)
        if not math.isclose(loaded := math.exp(self.log_gamma.numpy()), self.gamma, rel_tol=1e-5):
            self.gamma = loaded

    def _add(self, name: str, value: Any, trainable: bool = False) -> Any:
        """Add a Keras weight called `name` whose initial value is `value`.

        The value is set through an initializer, since assigning fails when Keras builds
        symbolically.
        """
        return self.add_weight(
            shape=np.shape(value),
            initializer=lambda shape, dtype: tf.constant(value, dtype),
            dtype=self.compute_dtype,
            trainable=trainable,
            autocast=False,
            name=name,
        )

    def _bandwidth_factors(self) -> tuple[Tensor, Tensor]:
        """Return the factors (s, t) in activation(s · x·w + t · b), at the current bandwidth.

        A user-defined family may be unable to compute them from a tensor. The constructor's `gamma`
        is then used, with a check that `log_gamma` still agrees with it.
        """
        try:
            return self._family.bandwidth(paper_gamma(tf.exp(self.log_gamma)))
        except (TypeError, NotImplementedError):  # `math` and NumPy take no symbolic tensor
            advice = (
                "The loaded weights have another gamma than the layer was made with; "
                "create RandomFeatures with the gamma of the saved layer."
            )
            tf.debugging.assert_near(self.log_gamma, math.log(self.gamma), 0, 1e-2, message=advice)
            # XLA drops assertions, so there the features become NaN instead.
            is_same = tf.abs(self.log_gamma - math.log(self.gamma)) <= 1e-2
            stretch, shift = self._family.bandwidth(paper_gamma(self.gamma))
            return tf.where(is_same, tf.constant(stretch, self.compute_dtype), math.nan), shift

    def _require_gradient(self) -> None:
        """Raise an `InputError` if the features have no gradient with respect to the bandwidth.

        Step features are an example. Training their bandwidth would silently do nothing.
        """
        name = type(self._family).__name__
        with blamed_on(f"trainable_gamma does not apply to the family {name}"):
            with tf.GradientTape() as tape:
                tape.watch(gamma := tf.constant(1.0))
                stretch, shift = self._family.bandwidth(gamma)
                value = self._family.activation(stretch * tf.ones((1, 1)) + shift)
            if tape.gradient(value, gamma) is None:
                raise InputError(
                    "its features have no gradient with respect to the bandwidth gamma, so gamma "
                    "cannot be trained. Pass trainable_gamma=False."
                )


def _product_dtype(dtype: str) -> str:
    """Return the dtype for the matrix product x·w: float64 on a GPU with TF32 on, and else `dtype`.

    With TF32, the default on recent GPUs, the factors of a float32 product are rounded to about
    three digits. TensorFlow can turn that off only for the whole process, which a layer should not
    do.
    """
    rounds = tf.config.experimental.tensor_float_32_execution_enabled()
    return "float64" if rounds and tf.config.list_physical_devices("GPU") else dtype
