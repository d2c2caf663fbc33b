"""Converting the fitted model of `features="auto"` to and from JSON and numeric arrays.

Model files hold a `Blend` in this form, and so need no pickle. Files that are already saved depend
on the names of the fields and arrays here: never change them.
"""

from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from randfeat._auto.model import ACTIVATIONS, Blend, Member, Trend
from randfeat._auto.ranks import KNOTS, Ranks
from randfeat._auto.regions import Partition
from randfeat._core.backend import Array

#: The names of a member's arrays, in the order of the fields of `Partition` and `Member`.
_MEMBER = ("directions", "thresholds", "weights", "biases", "coef", "intercept", "limits")


class SavedMember(BaseModel):
    """The JSON description of one model in a saved ensemble. Its arrays are stored separately.

    `share` is its weight in the ensemble. It has 2^`depth` regions with `size` features each.
    """

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    activation: Literal["relu", "linear", "fourier", "box"]
    ranked: bool
    logistic: bool
    share: float
    size: int = Field(ge=1)
    depth: int = Field(ge=0, le=40)


def export_blend(blend: Blend) -> tuple[list[SavedMember], dict[str, Array]]:
    """Split a fitted ensemble into a description of each of its models and named numeric arrays."""
    arrays = {"knots": blend.ranks.knots, "levels": blend.ranks.levels, "intercept": blend.level}
    arrays["spread"] = blend.spread
    if blend.link is not None:
        arrays["link"] = blend.link
    if blend.trend is not None:
        arrays["bounds"], arrays["slopes"] = blend.trend[:2]
    saved = []
    for i, (member, share) in enumerate(zip(blend.members, blend.shares, strict=True)):
        activation, ranked, logistic, partition, *rest = member
        size, depth = member.coef.shape[1], len(partition.thresholds).bit_length()
        saved.append(
            SavedMember(
                activation=activation,
                ranked=ranked,
                logistic=logistic,
                share=share,
                size=size,
                depth=depth,
            )
        )
        arrays |= zip(_names(i), (*partition, *rest), strict=True)
    return saved, arrays


def blend_shapes(
    saved: list[SavedMember], n_columns: int, n_outputs: int, *, classes: bool, trend: bool
) -> dict[str, tuple[int, ...]]:
    """Return the shape that each named array of a saved ensemble must have, to check a model file.

    `saved` describes the ensemble's models. `classes` says whether it is a classifier, and `trend`
    whether it stores a linear trend for extrapolation.
    """
    d, k = n_columns, n_outputs
    shapes = {"knots": (d, KNOTS), "levels": (d, KNOTS), "intercept": (k,), "spread": (k,)}
    for i, member in enumerate(saved):
        r, n = 2**member.depth, member.size
        inner = n * ACTIVATIONS[member.activation][1]
        expected = ((r - 1, d), (r - 1,), (d, inner), (r, inner), (r, n, k), (r, k), (r, 2, k))
        shapes |= zip(_names(i), expected, strict=True)
    if trend:
        shapes |= {"bounds": (2, d), "slopes": (d, k)}
    if classes:
        shapes["link"] = (2,)
    return shapes


def restore_blend(
    saved: list[SavedMember],
    arrays: dict[str, Array],
    *,
    classes: bool,
    trend: tuple[float, int] | None,
) -> Blend:
    """Rebuild an ensemble from the result of `export_blend`. The caller checks the arrays' shapes.

    `classes` says whether it is a classifier. `trend` has the fields `reach` and `forecasting` of
    its rule for extrapolation (a `Trend`), or is None if it has no such rule.
    """
    members = []
    for i, member in enumerate(saved):
        directions, thresholds, *rest = (arrays[name] for name in _names(i))
        partition = Partition(directions, thresholds)
        members.append(Member(member.activation, member.ranked, member.logistic, partition, *rest))
    ranks, shares = Ranks(arrays["knots"], arrays["levels"]), np.array([m.share for m in saved])
    link = arrays["link"] if classes else None
    beyond = Trend(arrays["bounds"], arrays["slopes"], *trend) if trend else None
    return Blend(ranks, members, shares, arrays["intercept"], arrays["spread"], link, beyond)


def _names(member: int) -> list[str]:
    return [f"member{member}_{name}" for name in _MEMBER]
