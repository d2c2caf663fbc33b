"""A user's table as a data set for the paper's study."""

from randfeat._datasets.dataset import Dataset
from randfeat._errors import InputError
from randfeat._tables.split import Split


def own_dataset(split: Split) -> Dataset:
    """The columns stay as the table's encoder scaled them."""
    if split.task != "classification":
        raise InputError(
            "The paper's study compares classifiers, and this target reads as a quantity. "
            "If its values are classes, give the task as classification; otherwise use "
            "`randfeat compare`."
        )
    return Dataset.of(split.x_train, split.y_train, split.x_test, split.y_test)
