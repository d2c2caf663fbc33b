"""The names of the built-in maps that are no family of features, with their labels.

This module imports nothing, so that the workflow can check a config without loading scikit-learn.
`built_in.py` has the maps themselves.
"""

OTHER_MAPS = {
    "quadrature": "quadrature",
    "leverage": "leverage scores",
    "nystroem": "Nyström",
    "nystroem_kmeans": "Nyström, k-means",
    "rpcholesky": "pivoted Cholesky",
    "pairs": "ReLU pairs",
}
