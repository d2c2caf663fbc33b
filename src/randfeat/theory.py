"""The paper's learning rate (Theorem 11) as a calculator. See docs/theory.md."""

from randfeat._replication.studies.theory.bound import Sizes, guaranteed_excess_risk, required_sizes

__all__ = ["Sizes", "guaranteed_excess_risk", "required_sizes"]
