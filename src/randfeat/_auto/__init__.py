"""`features="auto"`: ridge models on several kinds of random features, blended by stacking.

The estimators call `stacking.fit_blend` and keep the `Blend` that it returns. These words are used
throughout:

    blend       the final model, a weighted sum of its members' predictions
    member      one fitted model in the blend: random features, with linear models on top
    candidate   a recipe for members: how to draw the features, their number and the penalty
    region      one part of the input space, in which a member has a separate linear model
    metric      a factor for each input column, applied before distances are taken
    box         a feature that is a soft version of a rule such as "x₁ > 2 and x₄ < 0"

Start with `stacking`, which runs the fit. `importance` weighs the input columns, `members` proposes
a candidate of each kind, and `validation` tunes and fits the `candidates`. The features come from
`draws`, `boxes` and `resampling`, and the regions from `regions` and `bandwidths`. `ranks`
transforms the inputs. `model` predicts, and `storage` saves and loads.
"""
