"""Model-written code runs here and nowhere else."""

from gridsight.sandbox.client import run
from gridsight.sandbox.launch import warm_up
from gridsight.sandbox.outcome import Limits, Outcome, Result, Scalar

__all__ = ["Limits", "Outcome", "Result", "Scalar", "run", "warm_up"]
