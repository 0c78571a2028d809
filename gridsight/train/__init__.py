"""Recognition, reasoning and GRPO: from a recipe and examples to a merged model."""

from gridsight.train.checks import TrainingError
from gridsight.train.recipe import STAGES, Recipe, load_recipe
from gridsight.train.run import dry_run, train

__all__ = ["STAGES", "Recipe", "TrainingError", "dry_run", "load_recipe", "train"]
