"""Theorem 9, as Theorem 13 states it: a composition is approximated one layer at a time.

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

#: The control's first layer has so many times fewer nodes than the theorem prescribes.
#: Markov's bound on the good set is so loose that it takes 50 times the error to breach it.
_TOO_NARROW = 2500


def fold(rng: np.random.Generator, n_inputs: int, n_outputs: int, radius: float) -> Network:
    """x ↦ |Qx| − t, where Q has m random orthonormal rows and t = r/(m + 1).

    It maps the ball of radius r into itself, as the theorem needs: with y = |Qx|,
    ‖y − t‖² ≤ ‖y‖² − 2t‖y‖ + mt², which is convex in ‖y‖ and below r² at both 0 and r.
    """
    rows = np.linalg.qr(rng.standard_normal((n_inputs, n_outputs))).Q.T
    inner = np.zeros((2 * n_outputs + 1, n_inputs + 1))
    inner[:-1, :-1] = np.concatenate([rows, -rows])
    inner[-1, -1] = 1
    shift = np.full((1, n_outputs), -radius / (n_outputs + 1))
    return Network(inner, np.concatenate([np.eye(n_outputs), np.eye(n_outputs), shift]))


def class_constant(function: Network) -> float:
    """The C of Definition 8: the 2-norm of the outputs' variations."""
    return float(np.linalg.norm(variation(function)))


class Plan(NamedTuple):
    """What the theorem prescribes and promises for functions with constants C₁ … C_L."""

    constants: Sequence[float]
    radius: float
    epsilon: float
    #: s, how far a layer's output may stray before the input leaves the good set.
    slack: float

    def width(self, layer: int) -> int:
        """Nᵢ, the nodes for each output of a layer, rounded up."""
        reach = (self.radius + self.slack) ** 2 + 1
        return math.ceil(math.prod(self.constants[layer:]) ** 2 * reach / self.epsilon**2)

    def error_bound(self, layer: int) -> float:
        """The bound on the error over the good set after a layer: Lε after the last."""
        return (layer + 1) * self.epsilon / math.prod(self.constants[layer + 1 :])

    def mass_bound(self, layer: int) -> float:
        """The least mass of a layer's good set, by Markov's inequality on the earlier errors."""
        return 1 - sum((self.error_bound(i) / self.slack) ** 2 for i in range(layer))

    def frobenius_bound(self, layer: int, n_outputs: int) -> float:
        """The bound on the matrix into a hidden layer from the one before.

        It would be √n_outputs, as the theorem prints it, if the widths were not rounded.
        """
        growth = self.width(layer) / self.width(layer - 1)
        return self.constants[layer - 1] * math.sqrt(n_outputs * growth)


def plan_for(functions: Sequence[Network], radius: float, epsilon: float, mass: float) -> Plan:
    """The plan for two or more functions whose slack makes the last mass bound equal `mass`."""
    unit = Plan([class_constant(f) for f in functions], radius, epsilon, slack=1)
    return unit._replace(slack=math.sqrt((1 - unit.mass_bound(len(functions) - 1)) / (1 - mass)))


def sample_layers(
    functions: Sequence[Network], plan: Plan, rng: np.random.Generator
) -> list[Network]:
    """g₁ … g_L: Theorem 7's network for every output of every function."""
    return [sample_network(f, plan.width(layer), rng) for layer, f in enumerate(functions)]


def frobenius_norm(before: Network, after: Network) -> float:
    """‖AB‖ for the matrix AB between two hidden layers, which can be too large to form."""
    a, b = after.inner[:, :-1], before.outer.T
    return math.sqrt(np.sum((a.T @ a) * (b @ b.T)))


class Comparison(NamedTuple):
    """The first ℓ layers against the first ℓ functions, on the good set S_ℓ."""

    l2_error: float
    good_mass: float
    #: The error that the zero network would make.
    target_norm: float


def compare_layers(
    functions: Sequence[Network], layers: Sequence[Network], slack: float, x: Array
) -> Iterator[Comparison]:
    """One comparison a layer, on a sample x of P."""
    exact = approximate = x
    good = np.ones((len(x), 1), dtype=bool)
    for function, layer in zip(functions, layers, strict=True):
        exact, approximate = function(exact), layer.merged()(approximate)
        error = approximate - exact
        yield Comparison(l2_norm(good * error), float(good.mean()), l2_norm(good * exact))
        good &= np.linalg.norm(error, axis=1, keepdims=True) <= slack


def _measure(
    functions: list[Network], layers: list[Network], slack: float, x: Array
) -> Iterator[dict[str, float]]:
    for i, comparison in enumerate(compare_layers(functions, layers, slack, x)):
        # The bound covers matrices between hidden layers, so not the one into the first.
        frobenius = frobenius_norm(layers[i - 1], layers[i]) if i else np.nan
        yield comparison._asdict() | {"frobenius": frobenius}


def _trial(
    functions: list[Network], plan: Plan, x: Array, rng: np.random.Generator
) -> Iterator[dict[str, float]]:
    """For each layer, what the theorem allows, what its network does, and what the control does."""
    layers = sample_layers(functions, plan, rng)
    narrow = sample_network(functions[0], math.ceil(plan.width(0) / _TOO_NARROW), rng)
    both = (_measure(functions, own, plan.slack, x) for own in (layers, [narrow, *layers[1:]]))
    for i, (measured, control) in enumerate(zip(*both, strict=True)):
        yield {
            "layer": i + 1,
            "n_nodes": len(layers[i].inner),
            **measured,
            "bound": plan.error_bound(i),
            "mass_bound": plan.mass_bound(i),
            "frobenius_bound": plan.frobenius_bound(i, layers[i].outer.shape[1]) if i else np.nan,
            **{f"control_{name}": control[name] for name in ("l2_error", "good_mass", "frobenius")},
        }


def measure_composition(settings: CompositionSettings, seed: int) -> pd.DataFrame:
    """One row for each composition, ε, trial and layer."""
    rows = []
    for dimensions in settings.dimensions:
        depth = len(dimensions) - 1
        rng = stream(seed, "composition", depth)
        functions = [fold(rng, a, b, settings.radius) for a, b in itertools.pairwise(dimensions)]
        x = uniform_in_ball(rng, settings.n_points, dimensions[0], settings.radius)
        for epsilon, trial in itertools.product(settings.epsilons, range(settings.trials)):
            plan = plan_for(functions, settings.radius, epsilon, settings.mass_bound)
            rng = stream(seed, "composition", depth, str(epsilon), trial)
            case = {"n_layers": depth, "epsilon": epsilon, "slack": plan.slack, "trial": trial}
            rows += [case | row for row in _trial(functions, plan, x, rng)]
    return pd.DataFrame(rows)
