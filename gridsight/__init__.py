"""Ask a table a question; get the answer, the program and the cells behind it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gridsight.read import load
    from gridsight.solve import Answer, ask
    from gridsight.table import Document, Table

__all__ = ["Answer", "Document", "Table", "ask", "load"]

# Each loads on first use, so that `gridsight --help` imports none of them.
_HOMES = {"Answer": "solve", "Document": "table", "Table": "table", "ask": "solve", "load": "read"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
