"""The script behind the defaults of docs/tuned.md."""

import pytest
from sklearn.datasets import make_blobs
from support import REPO

from randfeat._datasets.dataset import Dataset


@pytest.mark.slow
def test_every_idea_separates_two_far_blobs(monkeypatch):
    monkeypatch.syspath_prepend(REPO)
    from benchmarks.tuned_choices import ideas

    x, y = make_blobs(200, centers=[[-5, 0], [5, 0]], random_state=0)
    accuracies = dict(ideas(Dataset(x[:150], y[:150], x[150:], y[150:]), "relu", 10))
    assert len(accuracies) == 7 and min(accuracies.values()) > 0.95
