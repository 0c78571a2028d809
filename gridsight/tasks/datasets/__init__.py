"""Public data sets, as their authors publish them, turned into examples."""

from gridsight.tasks.datasets.catalog import DATASETS
from gridsight.tasks.datasets.run import Imported, import_examples

__all__ = ["DATASETS", "Imported", "import_examples"]
