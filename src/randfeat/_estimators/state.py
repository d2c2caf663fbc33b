"""A fitted classifier or regressor as JSON and numeric arrays, which load without pickle.

Saved models depend on these names and meanings: add to them, and never change them.
"""

from numbers import Integral
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from sklearn.utils.validation import check_is_fitted

from randfeat._auto.storage import (
    SavedMember,
    blend_shapes,
    export_blend,
    restore_blend,
)
from randfeat._core.backend import Array
from randfeat._core.families import FeatureFamily, built_in_name
from randfeat._core.plugins import activation_values
from randfeat._errors import InputError
from randfeat._estimators.classifier import RandomFeaturesClassifier
from randfeat._estimators.conventions import scaled_map
from randfeat._estimators.inputs import resolve_family
from randfeat._estimators.regressor import RandomFeaturesRegressor
from randfeat._validation.fences import Fences

Model = RandomFeaturesClassifier | RandomFeaturesRegressor
_Label = bool | int | float | str
_ARRAYS = ("center", "scale", "random_weights", "random_offset", "coef", "intercept")
_LEARNED = ("gamma", "alpha", "learning_rate", "scaling", "sampling", "n_iter", "validation_scores")


class _OwnFamily(BaseModel):
    """What is saved of a user's family of features: enough to recognise it, but no code."""

    name: str
    activation_values: list[float]


class FamilyError(InputError):
    """Raised if a saved estimator is loaded without the `FeatureFamily` that it was fitted with.

    A model file holds no code, so a user-defined kind of random feature must be supplied again.
    """


class _State(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    kind: Literal["classifier", "regressor"]
    #: The constructor's arguments. A class_weight dict is a list of pairs, to keep its keys' type.
    params: dict[str, Any]
    classes: list[_Label] | None
    flat: bool
    feature_names: list[str] | None
    seed: int
    gamma: float | None
    alpha: float | None
    learning_rate: float | None
    scaling: str
    sampling: str | None
    n_iter: int
    validation_scores: list[dict[str, str | float]]
    own_family: _OwnFamily | None = None
    has_fences: bool = False
    #: Only for `features="auto"`.
    members: list[SavedMember] | None = None
    has_trend: bool = False
    #: The fields `reach` and `forecasting` of the model's `Trend`.
    trend_reach: float = Field(default=0.0, ge=0)
    forecasting_members: int = Field(default=0, ge=0)


def export_state(model: Model) -> tuple[dict[str, Any], dict[str, Array]]:
    """Convert a fitted estimator to a dictionary for `json.dumps` and arrays for `np.savez`.

    `restore_state` turns these into the same model again.
    """
    check_is_fitted(model)
    params = {name: _plain(value) for name, value in model.get_params().items()}
    for name in ("precondition", "uncertainty"):
        if params.pop(name, False):
            raise InputError(
                f"A model fitted with {name}=True cannot be saved in randfeat's model file format. "
                "Save it with Python's pickle module instead."
            )
    members = own_family = None
    if model._blend is not None:
        members, arrays = export_blend(model._blend)
        arrays |= {"center": model.center_, "scale": model.scale_}
        params.update(features="auto")
    else:
        arrays = {name: getattr(model, f"{name}_") for name in _ARRAYS}
        family = model._map.family
        built_in = built_in_name(family)
        leak = getattr(family, "leak", 0.0) if built_in else 0.0
        params.update(features=built_in, leak=leak, n_components=model._map.size)
        if not built_in:
            values = activation_values(family).tolist()
            own_family = _OwnFamily(name=type(family).__name__, activation_values=values)
    if not isinstance(params["random_state"], Integral):
        params["random_state"] = None
    if isinstance(weights := params.get("class_weight"), dict):
        params["class_weight"] = [[_plain(label), float(w)] for label, w in weights.items()]
    classifier = isinstance(model, RandomFeaturesClassifier)
    names = getattr(model, "feature_names_in_", None)
    state = _State(
        kind="classifier" if classifier else "regressor",
        params=params,
        classes=[_plain(label) for label in model.classes_] if classifier else None,
        flat=getattr(model, "_flat", False),
        feature_names=None if names is None else list(names),
        seed=model._seed,
        own_family=own_family,
        members=members,
        has_trend="slopes" in arrays,
        **{name: getattr(model, f"{name}_") for name in _LEARNED},
    )
    if model._fences is not None:
        state.has_fences, arrays["fences"] = (
            True,
            np.array([f for f in model._fences if f is not None]),
        )
    if model._blend is not None and (trend := model._blend.trend) is not None:
        state.trend_reach, state.forecasting_members = trend.reach, trend.forecasting
    return state.model_dump(exclude_defaults=True), arrays


def restore_state(
    json_dict: Any, arrays: dict[str, Array], family: FeatureFamily | None = None
) -> Model:
    """Rebuild a fitted estimator from the dictionary and arrays that `export_state` returned.

    Raises `InputError` if any are missing or inconsistent. If the model was fitted with a
    user-defined `FeatureFamily`, pass that as `family`, since loading never imports code.
    """
    try:
        state = _State.model_validate(json_dict)
    except ValidationError as error:
        first = error.errors()[0]
        raise _damaged(f"{'.'.join(map(str, first['loc'])) or 'state'}: {first['msg']}") from error
    _check_family(state, family)
    model = _construct(state, family)
    _check_arrays(state, model.n_components, arrays)
    if state.members is not None:
        model._blend = restore_blend(
            state.members,
            arrays,
            classes=state.kind == "classifier",
            trend=(state.trend_reach, state.forecasting_members) if state.has_trend else None,
        )
    else:
        inner = arrays["random_weights"], arrays["random_offset"]
        features = scaled_map(resolve_family(model.features, model.leak), *inner)
        model._set_features(features)
        model.coef_, model.intercept_ = arrays["coef"], arrays["intercept"]
    model.center_, model.scale_ = arrays["center"], arrays["scale"]
    model.n_features_in_, model._seed = len(arrays["center"]), state.seed
    if state.has_fences:
        model._fences = Fences(*arrays["fences"])
    for name in _LEARNED:
        setattr(model, f"{name}_", getattr(state, name))
    if state.feature_names is not None:
        model.feature_names_in_ = np.array(state.feature_names, dtype=object)
    if isinstance(model, RandomFeaturesClassifier):
        model.classes_ = np.array(state.classes)
    else:
        model._flat = state.flat
    return model


def _check_family(state: _State, given: FeatureFamily | None) -> None:
    own = state.own_family
    name = own.name if own else state.params.get("features")
    if given is None:
        if own:
            raise FamilyError(
                f"The model was fitted with a family of your own, {name!r}. The code of that "
                "FeatureFamily is not saved with the model, so it must be supplied for loading."
            )
    elif (built_in_name(given) or type(given).__name__) != name:
        raise FamilyError(
            f"The model was fitted with the family {name!r}, not with this one. "
            "It can be loaded only with the family of random features that it was fitted with."
        )
    elif own and not np.allclose(activation_values(given), own.activation_values, atol=1e-4):
        raise FamilyError(
            f"The activation of {name!r} has changed since the model was fitted. "
            "Restore the earlier code of that FeatureFamily, or fit the model again."
        )


def _construct(state: _State, family: FeatureFamily | None) -> Model:
    params: dict[str, Any] = state.params | ({"features": family} if state.own_family else {})
    kind = RandomFeaturesClassifier if state.kind == "classifier" else RandomFeaturesRegressor
    try:
        if isinstance(params.get("class_weight"), list):
            params["class_weight"] = dict(params["class_weight"])
        model = kind(**params)
        model._validate_params()
    except (TypeError, ValueError) as error:
        raise _damaged(str(error).rstrip(".")) from error
    if missing := {"features", "leak", "solver"} - set(params):
        raise _damaged(f"the estimator's constructor argument {min(missing)!r} is missing")
    if (model.features == "auto") == (state.members is None):
        raise _damaged('it must list ensemble members if and only if it has features="auto"')
    if state.members is None and None in (state.gamma, state.sampling):
        raise _damaged(
            "the fitted bandwidth (key 'gamma') or sampling method (key 'sampling') is missing"
        )
    return model


def _check_arrays(state: _State, n_features: int, arrays: dict[str, Array]) -> None:
    for name in ("center", "intercept"):  # they give the other arrays' shapes
        if not _numbers(arrays, name).size:
            raise _damaged(f"the array {name} holds no floating-point numbers")
    d = arrays["center"].size if state.feature_names is None else len(state.feature_names)
    k = 1 if state.flat else arrays["intercept"].size
    if state.kind == "classifier":
        classes = state.classes or []
        if len(classes) < 2 or len(set(classes)) < len(classes):
            raise _damaged("its list of class labels has fewer than two entries, or a repeated one")
        k = 1 if len(classes) == 2 else len(classes)
    shapes: dict[str, tuple[int, ...]] = {"center": (d,), "scale": (d,)}
    if state.members is None:
        own = [(d, n_features), (n_features,), (k, n_features), (k,)]
        shapes |= zip(_ARRAYS[2:], own, strict=True)
    else:
        shapes |= blend_shapes(
            state.members, d, k, classes=state.kind == "classifier", trend=state.has_trend
        )
    if state.has_fences:
        shapes["fences"] = (4 if len(_numbers(arrays, "fences")) == 4 else 6, d)
    for name, shape in shapes.items():
        if _numbers(arrays, name).shape != shape:
            raise _damaged(f"the array {name} has shape {arrays[name].shape} instead of {shape}")
    if state.members is not None and (np.diff(arrays["knots"]) < 0).any():
        raise _damaged(
            "the input columns' quantiles (the array 'knots') are not in ascending order"
        )
    if arrays["scale"].min() <= 0:
        raise _damaged("some of the input columns' divisors (the array 'scale') are not positive")
    if state.has_fences and (np.diff(arrays["fences"][:4], axis=0) < 0).any():
        raise _damaged(
            "the bounds for clipping outliers (the array 'fences') are not in ascending order"
        )


def _numbers(arrays: dict[str, Array], name: str) -> Array:
    if name not in arrays:
        raise _damaged(f"the array {name} is missing")
    if arrays[name].dtype not in (np.float32, np.float64):
        raise _damaged(f"the array {name} holds no floating-point numbers")
    if not np.isfinite(arrays[name]).all():
        raise _damaged(f"the array {name} has values that are not finite")
    return arrays[name]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _damaged(cause: str) -> InputError:
    return InputError(f"The saved estimator is damaged: {cause}.")
