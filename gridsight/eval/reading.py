"""Images or PDFs against their true tables: NAME.png beside NAME.html."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from gridsight import read
from gridsight.errors import InputError
from gridsight.eval.predictions import Prediction
from gridsight.eval.suite import Grade, Item, Query, Suite
from gridsight.eval.tables import grade_tables, table_reply, tables_in
from gridsight.table import formats

_TRUTH = ".html"


class Reading(Suite):
    @classmethod
    def open(cls, folder: Path, needs_sources: bool) -> Reading:
        """Items are grouped by the part of NAME before its first hyphen."""
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Name one that holds NAME.png and NAME.html.")
        files = sorted(folder.iterdir())
        sources = {file.stem: file for file in files if file.suffix.lower() == ".pdf" or read.is_image(file)}
        truths = [file for file in files if file.suffix == _TRUTH]
        items = [
            Item(truth.stem, truth.stem.partition("-")[0], (sources.get(truth.stem), truth))
            for truth in truths
            if truth.stem in sources or not needs_sources
        ]
        unpaired = len(sources.keys() | {truth.stem for truth in truths}) - len(items)
        notes = [f"Files left out for lack of an image, a PDF or NAME.html: {unpaired:,}."] * bool(unpaired)
        return cls("read", items, notes)

    def query(self, item: Item) -> Query:
        source, _ = item.record
        image = source if source and source.suffix.lower() != ".pdf" else None
        return Query(
            "", partial(table_reply, "html"), files=[source] if source else [], image=image, wants="table"
        )

    def grade(self, item: Item, prediction: Prediction) -> Grade:
        return grade_tables(tables_in(prediction.text, "html"), read.load(item.record[1]).tables)

    def read_predictions(self, path: Path) -> list[Prediction]:
        """A folder of NAME.html from any reader, or one of our own runs."""
        files = [file for item in self.items if (file := path / f"{item.id}{_TRUTH}").is_file()]
        return list(map(_from_file, files)) or super().read_predictions(path)


def _from_file(file: Path) -> Prediction:
    try:
        return Prediction(question_id=file.stem, text=formats.write_all(read.load(file).tables, "html"))
    except InputError as error:
        return Prediction(question_id=file.stem, text="", reason=str(error))
