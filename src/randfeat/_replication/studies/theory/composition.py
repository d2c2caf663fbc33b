"""Theorem 9, as Theorem 13 states it: a composition is approximated one layer at a time.

Each function in f_L ∘ … ∘ f₁ is replaced by a sampled ReLU network, as in Theorem 7. The error is
bounded on the *good set*: the inputs at which no earlier layer's output has strayed from the exact
value by more than a *slack* s. The experiment checks three claims: the bounds on that error, on the
good set's probability (its *mass*), and on the Frobenius norms of the weight matrices.

The paper's slope a is 1 for the ReLU. Lists count layers from 0, and the paper from 1.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from randfeat._core.backend import Array
from randfeat._replication.studies.theory.approximation import sample_network, variation
from randfeat._replication.studies.theory.network import Network, l2_norm, uniform_in_ball
from randfeat._replication.studies.theory.settings import CompositionSettings
from randfeat._seeds import stream

#: The control, a network that should breach the bounds, has a first layer narrower by this factor
#: than the theorem prescribes. Markov's bound on the good set is so loose that it takes 50 times
#: the error to breach it, and the error grows as 1/√width.
_TOO_NARROW = 2500


def fold(rng: np.random.Generator, n_inputs: int, n_outputs: int, radius: float) -> Network:
    """Return a ReLU network for x ↦ |Qx| − t, one function of the compositions to approximate.

    Q has m = `n_outputs` random orthonormal rows, r is `radius`, and t = r/(m + 1). The function
    maps the ball of radius r into itself, as the theorem needs: with y = |Qx|, ‖y − t‖² ≤ ‖y‖² −
    2t‖y‖ + mt², which is convex in ‖y‖ and below r² at both 0 and r.
    """
    rows = np.linalg.qr(rng.standard_normal((n_inputs, n_outputs))).Q.T
    inner = np.zeros((2 * n_outputs + 1, n_inputs + 1))
    inner[:-1, :-1] = np.concatenate([rows, -rows])
    inner[-1, -1] = 1
    shift = np.full((1, n_outputs), -radius / (n_outputs + 1))
    return Network(inner, np.concatenate([np.eye(n_outputs), np.eye(n_outputs), shift]))


def class_constant(function: Network) -> float:
    """Return the constant C of the paper's Definition 8, which measures a ReLU network's size.

    It is the 2-norm, over the outputs, of Σₖ ‖inner weights of node k‖ · |outer weight of node k|.
    """
    return float(np.linalg.norm(variation(function)))


class Prescription(NamedTuple):
    """The layer widths and error bounds for a ReLU network that approximates f_L ∘ … ∘ f₁.

    They come from the paper's Theorem 13. `constants` has a norm Cᵢ of each function's weights, as
    `class_constant` computes it. The inputs lie in a ball of the given `radius`, and each layer may
    add `epsilon` to the final error. The error bounds count only inputs at which every earlier
    layer's output is within `slack` of its exact value.
    """

    constants: Sequence[float]
    radius: float
    epsilon: float
    #: The paper's s: how far a layer's output may stray before the input leaves the good set.
    slack: float

    def width(self, layer: int) -> int:
        """Return how many hidden units `layer` needs for each output, by the paper's Theorem 13.

        It is (Cᵢ ⋯ C_L)² ((r + s)² + 1) / ε², rounded up. The C are the weight norms of the
        functions that this and the later layers approximate, and ε is the error that a layer may
        add. r is the radius of the inputs, and s is how far a layer's output may be from its exact
        value.
        """
        reach = (self.radius + self.slack) ** 2 + 1
        return math.ceil(math.prod(self.constants[layer:]) ** 2 * reach / self.epsilon**2)

    def error_bound(self, layer: int) -> float:
        """Return the bound on a deep network's L² approximation error after `layer` (from 0).

        After the last of L layers it is L times `self.epsilon`. The error counts only the inputs at
        which every earlier layer's output is within `self.slack` of its exact value.
        """
        return (layer + 1) * self.epsilon / math.prod(self.constants[layer + 1 :])

    def mass_bound(self, layer: int) -> float:
        """Return a lower bound on the probability that all layers before `layer` are accurate.

        The probability is over the inputs, and a layer is accurate if its output is within
        `self.slack` of its exact value. The bound is Markov's inequality on the squared errors.
        """
        return 1 - sum((self.error_bound(i) / self.slack) ** 2 for i in range(layer))

    def frobenius_bound(self, layer: int, n_outputs: int) -> float:
        """Return the bound on the Frobenius norm of the weight matrix into the hidden `layer`.

        `n_outputs` is the number of outputs of the function that the layer approximates. The bound
        would be √n_outputs, as the theorem prints it, if the widths were not rounded up.
        """
        growth = self.width(layer) / self.width(layer - 1)
        return self.constants[layer - 1] * math.sqrt(n_outputs * growth)


def prescribe(
    functions: Sequence[Network], radius: float, epsilon: float, mass: float
) -> Prescription:
    """Return the layer widths and error bounds for approximating a composition of `functions`.

    They come from the paper's Theorem 13, and need two or more functions. The inputs lie in a ball
    of the given `radius`, and each layer may add `epsilon` to the error. The result's `slack` is
    chosen so that, for at least the fraction `mass` of the inputs, every layer before the last has
    an output within `slack` of its exact value.
    """
    unit = Prescription([class_constant(f) for f in functions], radius, epsilon, slack=1)
    return unit._replace(slack=math.sqrt((1 - unit.mass_bound(len(functions) - 1)) / (1 - mass)))


def sample_layers(
    functions: Sequence[Network], prescription: Prescription, rng: np.random.Generator
) -> list[Network]:
    """Approximate each ReLU network in `functions` by a random sample of its hidden units.

    `prescription` gives the number of units to sample for each. The returned networks, applied in
    order, approximate the composition of `functions`.
    """
    return [sample_network(f, prescription.width(layer), rng) for layer, f in enumerate(functions)]


def frobenius_norm(before: Network, after: Network) -> float:
    """Return the Frobenius norm of the matrix that joins two stacked networks' hidden layers.

    The matrix is AB, where A has the inner weights of `after` and B the outer weights of `before`.
    It can be too large to form, so the norm is computed from AᵀA and BBᵀ.
    """
    a, b = after.inner[:, :-1], before.outer.T
    return math.sqrt(np.sum((a.T @ a) * (b @ b.T)))


class LayerError(NamedTuple):
    """How well the first ℓ layers of a network match the first ℓ functions of a composition.

    `l2_error` counts only the inputs at which every earlier layer's output is within a set distance
    (the slack) of its exact value. `good_mass` is the fraction of the inputs for which that holds.
    """

    l2_error: float
    good_mass: float
    #: The error that always predicting zero would make on the good set.
    target_norm: float


def compare_layers(
    functions: Sequence[Network], layers: Sequence[Network], slack: float, x: Array
) -> Iterator[LayerError]:
    """Pass the inputs `x` through the exact `functions` and their approximations, `layers`.

    Yields the error after each layer. An input stops counting towards later layers' errors once its
    approximate value has strayed from the exact one by more than `slack`.
    """
    exact = approximate = x
    good = np.ones((len(x), 1), dtype=bool)
    for function, layer in zip(functions, layers, strict=True):
        exact, approximate = function(exact), layer.merged()(approximate)
        error = approximate - exact
        yield LayerError(l2_norm(good * error), float(good.mean()), l2_norm(good * exact))
        good &= np.linalg.norm(error, axis=1, keepdims=True) <= slack


def _measure(
    functions: list[Network], layers: list[Network], slack: float, x: Array
) -> Iterator[dict[str, float]]:
    for i, error in enumerate(compare_layers(functions, layers, slack, x)):
        # The bound applies only to matrices between hidden layers, so the first layer has none.
        frobenius = frobenius_norm(layers[i - 1], layers[i]) if i else np.nan
        yield error._asdict() | {"frobenius": frobenius}


def _trial(
    functions: list[Network], prescription: Prescription, x: Array, rng: np.random.Generator
) -> Iterator[dict[str, float]]:
    """Sample one deep network for `functions`, and yield a row of results for each of its layers.

    A row has the bounds from `prescription` and the values measured on the inputs `x`. It also has
    the values of a control, a network whose first layer is far too narrow to meet the bounds.
    """
    layers = sample_layers(functions, prescription, rng)
    narrow = sample_network(functions[0], math.ceil(prescription.width(0) / _TOO_NARROW), rng)
    of_network = _measure(functions, layers, prescription.slack, x)
    of_control = _measure(functions, [narrow, *layers[1:]], prescription.slack, x)
    for i, (measured, control) in enumerate(zip(of_network, of_control, strict=True)):
        yield {
            "layer": i + 1,
            "n_nodes": len(layers[i].inner),
            **measured,
            "bound": prescription.error_bound(i),
            "mass_bound": prescription.mass_bound(i),
            "frobenius_bound": prescription.frobenius_bound(i, layers[i].outer.shape[1])
            if i
            else np.nan,
            **{f"control_{name}": control[name] for name in ("l2_error", "good_mass", "frobenius")},
        }


def measure_composition(settings: CompositionSettings, seed: int) -> pd.DataFrame:
    """Measure deep networks of sampled nodes against the bounds of Theorem 9 for compositions.

    The table has a row for each composition, tolerance ε, trial and layer.
    """
    rows = []
    for dimensions in settings.dimensions:
        depth = len(dimensions) - 1
        rng = stream(seed, "composition", depth)
        functions = [fold(rng, a, b, settings.radius) for a, b in itertools.pairwise(dimensions)]
        x = uniform_in_ball(rng, settings.n_points, dimensions[0], settings.radius)
        for epsilon, trial in itertools.product(settings.epsilons, range(settings.trials)):
            prescription = prescribe(functions, settings.radius, epsilon, settings.mass_bound)
            rng = stream(seed, "composition", depth, str(epsilon), trial)
            case = {
                "n_layers": depth,
                "epsilon": epsilon,
                "slack": prescription.slack,
                "trial": trial,
            }
            rows += [case | row for row in _trial(functions, prescription, x, rng)]
    return pd.DataFrame(rows)
