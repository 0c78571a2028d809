"""Tables from Word documents."""

from gridsight.read.word.reader import read_word

__all__ = ["read_word"]
