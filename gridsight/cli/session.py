"""Files, a model and a conversation about them: what `ask` uses once and `chat` again and again."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from gridsight import read
from gridsight.cli import answers, saving, terminal
from gridsight.errors import InputError
from gridsight.solve import Answer, Conversation, Models, prepare, solve
from gridsight.solve.conversation import Change
from gridsight.solve.intent import steps

#: Notes on figures that are out of date, until a workbook's formulas have been worked out again.
_OUTDATED = ("Check the totals", "than the table shown")


class Session:
    def __init__(
        self, question: str, files: Sequence[Path], method: str, as_json: bool, **options: Any
    ) -> None:
        """`options` are those of `reading_options` and `model_options`."""
        self._reading = {name: options.pop(name) for name in ("recogniser", "sheet", "pages", "table")}
        self._files, self._method, self._as_json = [read.local_path(file) for file in files], method, as_json
        start, self.model = prepare(question, self._files, Models(**options), method, **self._reading)
        self.conversation = Conversation(start)
        # An image with no table has no document.
        unpaired = iter(self._files)
        self._sources = {
            id(table): path
            for document in start.documents
            for path in [next((file for file in unpaired if file.name == document.name), None)]
            for table in document.tables
        }
        self._answers: list[Answer] = []
        self._saved: list[Change] = []
        self._told: set[str] = set()
        self._folder = click.get_current_context().with_resource(TemporaryDirectory())

    @property
    def unsaved(self) -> list[Change]:
        return [c for c in self.conversation.changes if not any(c is saved for saved in self._saved)]

    def answer(self, question: str, output: Path | None = None) -> Answer:
        """Solve, save if there is a chart or an `output`, and print. A failure to save loses no answer."""
        with terminal.working("Writing a program"):
            answer = solve(self.conversation.ask(question), self.model, self._method)
        self.conversation.record(question, answer)
        answer = self._with_formulas(answer) if answer.edited else answer
        self._answers.append(answer)
        for note in answer.notes:
            if note not in self._told:
                terminal.tell(note)
        self._told.update(note for d in self.conversation.ask(question).documents for note in d.notes)
        saved = None
        try:
            saved = self.save(output) if output and not answer.chart else saving.save(answer, output)
        finally:
            if self._as_json:
                click.echo(json.dumps(answer.to_dict() | ({"file": str(saved)} if saved else {})))
            else:
                answers.print_answer(answer, saved)
        return answer

    def check_done(self, question: str, answer: Answer) -> None:
        """A question may have no answer, but an order must be carried out."""
        if not answer.answer and steps(self.conversation.ask(question)):
            raise InputError("The request was not carried out. Word it another way.")

    def save(self, output: Path) -> Path | None:
        """As a picture, the last chart. Else a change that is not saved yet, or the last result."""
        saving.check_target(output, self._files)
        if not self._answers:
            raise InputError("There is nothing to save yet. Ask for something first.")
        if output.suffix.lower() in saving.PICTURES:
            return saving.save(next((a for a in self._answers[::-1] if a.chart), self._answers[-1]), output)
        last, changes = self._answers[-1], self.conversation.changes
        is_change = bool(last.edited or last.merged)
        if self.unsaved or (changes and (is_change or not last.table)):
            change = (self.unsaved or changes)[-1]
            source, alike = self._home(change)
            self._saved += saving.save_change(change, alike, source, output)
            return output
        if is_change:
            raise InputError("There is nothing to save: the change was undone.")
        return saving.save(last, output)

    def _home(self, change: Change) -> tuple[Path | None, list[Change]]:
        """The file that the table came from, and all changes to that file."""
        source, changes = self._sources.get(id(change.original)), self.conversation.changes
        return source, [other for other in changes if self._sources.get(id(other.original)) == source]

    def _with_formulas(self, answer: Answer) -> Answer:
        """Formulas follow an edit, so it is made in a copy of the workbook, which is read again."""
        change = self.conversation.changes[-1]
        source, changes = self._home(change)
        if not (source and change.original and change.original.origin):
            return answer
        from gridsight.cli import workbooks

        if not workbooks.has_formulas(source):
            return answer
        documents = self.conversation.ask("?").documents
        old = next(d.tables for d in documents if any(table is change.table for table in d.tables))
        try:
            copy, notes = workbooks.edited_copy(source, changes, self._folder, source.name)
            new = read.load(copy, **self._reading).tables
        except InputError:
            new = ()
        if [(table.height, table.width) for table in old] != [(table.height, table.width) for table in new]:
            return replace(answer, notes=(*answer.notes, "What formulas gave is shown as it was before."))
        self.conversation.refresh(old, new)
        self._sources |= {id(table): copy for table in new}
        notes = [*answer.notes, *(note.replace(source.name, "the result") for note in notes)]
        current = tuple(note for note in notes if not any(words in note for words in _OUTDATED))
        return replace(answer, table=self.conversation.changes[-1].table, notes=current)
