"""Are the maps of mine.py better than Fourier features? Run: python race.py"""

from mine import Tanh, TwoLayers

from randfeat import compare_features

methods = {
    "fourier": "fourier",
    "tanh": Tanh(),
    "two_layers": (TwoLayers(), {"bias": [0.01, 0.1, 1, 10]}),
}
sets = ["sine", "strips", "square", "checkboard"]  # "adult", "mnist" and "covtype" are downloaded
result = compare_features(methods, datasets=sets, margin=0.005, random_state=0)
print(result)
print(result.to_latex())
result.plot().savefig("race.png")
