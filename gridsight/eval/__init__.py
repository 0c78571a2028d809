"""Run a model on a benchmark, score its predictions in two ways, and report on them."""
