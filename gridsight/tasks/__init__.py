"""Stored examples, and whether two answers are equal."""

from gridsight.tasks.example import Example, read_examples
from gridsight.tasks.matching import same_answer

__all__ = ["Example", "read_examples", "same_answer"]
