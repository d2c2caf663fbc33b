"""A blend as JSON and numeric arrays. Saved models depend on these names: never change them."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from randfeat._auto.model import ACTIVATIONS, Blend, Member, Trend
from randfeat._auto.ranks import KNOTS, Ranks
from randfeat._auto.regions import Partition
from randfeat._core.backend import Array

_MEMBER = ("directions", "thresholds", "weights", "biases", "coef", "intercept", "limits")


class SavedMember(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    activation: Literal["relu", "linear", "fourier", "box"]
    ranked: bool
    logistic: bool
    share: float
    size: int = Field(ge=1)
    depth: int = Field(ge=0, le=40)


def export_blend(blend: Blend) -> tuple[list[SavedMember], dict[str, Array]]:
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
    """The shape that each of the blend's arrays must have."""
    d, k = n_columns, n_outputs
    shapes = {"knots": (d, KNOTS), "levels": (d, KNOTS), "intercept": (k,), "spread": (k,)}
    for i, member in enumerate(saved):
        r, n = 2**member.depth, member.size
        inner = n * ACTIVATIONS[member.activation][1]
        own = ((r - 1, d), (r - 1,), (d, inner), (r, inner), (r, n, k), (r, k), (r, 2, k))
        shapes |= zip(_names(i), own, strict=True)
    shapes |= {"bounds": (2, d), "slopes": (d, k)} if trend else {}
    return shapes | ({"link": (2,)} if classes else {})


def restore_blend(
    saved: list[SavedMember],
    arrays: dict[str, Array],
    *,
    classes: bool,
    trend: tuple[float, int] | None,
) -> Blend:
    """From arrays whose shapes have been checked. `trend` has the last fields of any `Trend`."""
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
