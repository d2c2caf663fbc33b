"""The task, splits, scaling, the search, scores and intervals: each once, for every face."""
