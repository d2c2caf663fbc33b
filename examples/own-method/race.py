"""How do the maps of mine.py compare with the built-in ones? Run: python race.py"""

from mine import Tanh, TwoLayers

from randfeat import benchmark

methods = {"tanh": Tanh(), "two_layers": (TwoLayers(), {"bias": [0.01, 0.1, 1]})}
result = benchmark(methods, datasets=["magic", "power"])  # leave out datasets for all eight
print(result)
print(result.to_latex("scores"))
result.plot_scores().savefig("race.png")
