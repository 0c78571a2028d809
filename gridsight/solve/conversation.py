"""Questions and edits that follow one another. Each edit starts from what the one before it left."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from gridsight.solve.answer import Answer
from gridsight.solve.problem import Problem, Turn
from gridsight.table import Document, Table

_RECALLED_VALUES = 20


class _State(NamedTuple):
    documents: tuple[Document, ...]
    changes: tuple[Table, ...] = ()


class Conversation:
    def __init__(self, start: Problem) -> None:
        """`start` gives the documents, images and context; its question is not used."""
        self._start = start
        self._states = [_State(tuple(start.documents))]
        self._history = list(start.history)

    @property
    def changes(self) -> tuple[Table, ...]:
        """Each table that was edited or merged, as it is now, the latest last."""
        return self._states[-1].changes

    @property
    def tables(self) -> dict[str, Table]:
        return self.ask(self._start.question).tables

    def ask(self, question: str) -> Problem:
        """The problem for `solve`."""
        # An image would go on showing the table as it was.
        images = () if self.changes else self._start.images
        documents, history = self._states[-1].documents, tuple(self._history)
        return replace(self._start, question=question, documents=documents, images=images, history=history)

    def record(self, question: str, answer: Answer) -> None:
        """An edited table takes the place of its source, and a merged one that of both."""
        said = "; ".join(answer.answer[:_RECALLED_VALUES]) or str(answer)
        if answer.table and (answer.edited or answer.merged):
            self._states.append(self._after(answer, answer.table))
            said = f"{answer.summary} The tables now hold this change."
        self._history.append(Turn(question, answer.code, said))

    def undo(self) -> bool:
        """Take back the last edit or merge, if there is one."""
        if len(self._states) == 1:
            return False
        self._states.pop()
        self._history.append(Turn("Undo the last change.", answer="It was taken back."))
        return True

    def home(self, table: Table) -> Document:
        """The document that holds one of `tables`."""
        return next(document for document in self._states[-1].documents if document.index(table) is not None)

    def _after(self, answer: Answer, table: Table) -> _State:
        documents, changes = self._states[-1]
        gone = {id(answer.sources[name]) for name in ([answer.edited] if answer.edited else answer.merged)}
        kept = [change for change in changes if id(change) not in gone]
        if not (answer.edited and answer.document):
            rest = (replace(d, tables=tuple(t for t in d.tables if id(t) not in gone)) for d in documents)
            return _State((Document((table,), name="merged.csv"), *rest), (*kept, table))
        old, new = self.home(answer.sources[answer.edited]), answer.document
        fresh = dict(zip(map(id, old.tables), new.tables, strict=True))
        return _State(
            tuple(new if document is old else document for document in documents),
            (*(fresh.get(id(change), change) for change in kept), table),
        )
