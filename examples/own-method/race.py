"""Are the maps of mine.py better than Fourier features on the digits? Run: python race.py"""

from mine import Tanh, TwoLayers
from sklearn.datasets import load_digits

from randfeat import compare_features

X, y = load_digits(return_X_y=True)
methods = {
    "fourier": "fourier",
    "tanh": Tanh(),
    "two_layers": (TwoLayers(), {"bias": [0.01, 0.1, 1, 10]}),
}
result = compare_features(methods, X, y, n_components=[50, 200], random_state=0)
print(result)
result.plot().savefig("race.png")
