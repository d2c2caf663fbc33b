"""What each panel of figures/theory shows, in sentences that hold whatever the tables say."""

from collections.abc import Iterable

import pandas as pd

from randfeat._studies.folder import RunFolder
from randfeat._studies.theory import curves, figure
from randfeat._studies.theory.settings import StudySettings


def _span(values: Iterable[float], spec: str = ".2g") -> str:
    low, *_, high = sorted([*values] * 2)
    ends = dict.fromkeys(format(end, spec).replace("-", "−") for end in (low, high))
    return " to ".join(ends)


def _verdict(worst_ratio: float) -> str:
    # Some bounds are met with equality, so allow for rounding.
    return "within the bound" if worst_ratio <= 1 + 1e-9 else "**over the bound**"


def _universality(table: pd.DataFrame, target: str, panel: str) -> str:
    errors = curves.universality(table, target)
    bent = errors.drop(columns="linear", level="activation")
    return (
        f"**{panel}. Universality, {target} target.** With ReLU and leaky nodes the largest error "
        f"is {_span(bent.iloc[0], '.2f')} at N = {bent.index[0]:,} and {_span(bent.iloc[-1])} at "
        f"N = {bent.index[-1]:,}, where the linear control's is "
        f"{_span(errors['linear'].iloc[-1], '.2f')}."
    )


def _kernel(table: pd.DataFrame) -> str:
    errors = curves.kernel(table)
    return (
        f"**1c. Kernel.** The Monte Carlo kernel's largest error has slope "
        f"{_span(errors.apply(curves.slope), '.2f')} in N (theory: −0.50). At "
        f"N = {errors.index[-1]:,} it is {_span(errors.iloc[-1], '.1%')} of the largest value."
    )


def _maurey(table: pd.DataFrame) -> str:
    errors, bound = curves.maurey(table)
    worst = errors.div(bound, axis=0).max(axis=None)
    slopes = (f"{_span([curves.slope(errors[d])], '.2f')} in dimension {d}" for d in errors)
    return (
        f"**2. Approximation.** The root mean square error is {_verdict(worst)}, at most "
        f"{worst:.2f} of it. Its slope in N is {', '.join(slopes)} (theory: −0.50)."
    )


def _composition(table: pd.DataFrame) -> str:
    errors = curves.composition(table, "l2_error")
    ratios = errors / curves.composition(table, "bound")
    zero = curves.composition(table, "target_norm")
    return (
        f"**3a. Composition.** The root mean square error is {_verdict(ratios.max(axis=None))} Lε, "
        f"at most {ratios.max(axis=None):.2f} of it. At ε = {errors.index[0]:g} it is "
        f"{_span(errors.iloc[0])}, where the zero network's would be {_span(zero.iloc[0])}."
    )


def _claims(table: pd.DataFrame) -> str:
    worst = curves.composition_claims(table).max(axis=1)
    last = table[table["layer"] == table["n_layers"]]
    ratios = ", ".join(f"{claim} {ratio:.2f}" for claim, ratio in worst.items())
    return (
        f"**3b. Theorem 9's claims.** The worst is {_verdict(worst.max())}; measured ÷ allowed: "
        f"{ratios}. The good set's mass is {last['good_mass'].min():.3f} in the worst trial, "
        f"against a bound of {_span(last['mass_bound'], '.2f')}."
    )


def _depth(table: pd.DataFrame) -> str:
    def ends(model: str) -> str:
        errors = curves.depth(table, model)
        return f"{errors.iloc[0]:.3f} to {errors.iloc[-1]:.3f}"

    sizes = curves.depth(table, "one_layer").index
    variation = table[table["n_parameters"] == sizes[-1]].groupby("model")["variation"].mean()
    return (
        f"**4. Depth separation.** From {sizes[0]:,} to {sizes[-1]:,} parameters Adam's test MSE "
        f"goes from {ends('random_features')} with random features, from {ends('one_layer')} "
        f"with one trained hidden layer and from {ends('two_layers')} with two. The constant "
        f"predictor's is {curves.depth(table, 'constant').item():.3f}. Least squares on the random "
        f"features goes from {ends('least_squares')}, ending with weights of size C̃ = "
        f"{variation['least_squares']:,.0f}, against {variation['random_features']:,.0f} with Adam."
    )


def _learning_rate(table: pd.DataFrame, size: str, panel: str, symbol: str) -> str:
    risks, bound = curves.learning_rate(table, size)
    looseness = risks.rdiv(bound, axis=0)
    courses = (
        f"the {loss} loss from {risks[loss].iloc[0]:.2g} to {risks[loss].iloc[-1]:.2g}"
        for loss in risks
    )
    return (
        f"**{panel}. Learning rate in {symbol}.** From {symbol} = {risks.index[0]:,} to "
        f"{risks.index[-1]:,} the mean excess risk goes for {' and for '.join(courses)}. "
        f"Theorem 11's bound is {_span(looseness.to_numpy().ravel(), ',.0f')} times as large."
    )


def captions(tables: dict[str, pd.DataFrame]) -> list[str]:
    """A short Markdown paragraph for each panel, in the figure's order."""
    return [
        _universality(tables["universality"], "smooth", "1a"),
        _universality(tables["universality"], "kinked", "1b"),
        _kernel(tables["kernel"]),
        _maurey(tables["maurey"]),
        _composition(tables["composition"]),
        _claims(tables["composition"]),
        _depth(tables["depth"]),
        _learning_rate(tables["learning_rate"], "n_samples", "5a", "m"),
        _learning_rate(tables["learning_rate"], "n_features", "5b", "N"),
    ]


def _tables(run: RunFolder) -> dict[str, pd.DataFrame]:
    return {name: run.table(f"theory/{name}.csv") for name in StudySettings.model_fields}


DRAWINGS = {"theory": lambda run: figure.draw(_tables(run), run.figure_file("theory"))}


def section(run: RunFolder) -> str:
    bullets = "".join(f"- {finding}\n" for finding in captions(_tables(run)))
    return f"""\
## The theorems

These experiments illustrate sections 3 to 5 of the paper. They prove nothing.

{run.image("theory", "Measured errors against the bounds of the paper's theorems")}

{bullets}"""
