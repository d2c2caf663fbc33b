"""A calculator for the paper's generalisation bound (Theorem 11). See docs/theory.md.

It relates the numbers of samples and of features to the excess risk that the theorem guarantees.
This module is the public name of `_replication.studies.theory.bound`.
"""

from randfeat._replication.studies.theory.bound import Sizes, guaranteed_excess_risk, required_sizes

__all__ = ["Sizes", "guaranteed_excess_risk", "required_sizes"]
