"""A question, some tables and a model become an `Answer`."""

from gridsight.solve.answer import Answer, Evidence
from gridsight.solve.files import Models, ask, prepare
from gridsight.solve.methods import METHODS, Audience, Method
from gridsight.solve.problem import Problem
from gridsight.solve.reply import Solution
from gridsight.solve.solver import solve

__all__ = [
    "METHODS",
    "Answer",
    "Audience",
    "Evidence",
    "Method",
    "Models",
    "Problem",
    "Solution",
    "ask",
    "prepare",
    "solve",
]
