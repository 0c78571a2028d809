"""A stored `Example` as the `Problem` that a model is shown, alike in annotation, training and evaluation."""

from __future__ import annotations

from gridsight import read
from gridsight.errors import InputError
from gridsight.solve.problem import Problem
from gridsight.table import Document
from gridsight.tasks import Example


def true_documents(example: Example) -> list[Document]:
    """The example's table, and its other table if it has one. Programs know them by the first one's name."""
    name = example.table_path.name if example.table_path else "table"
    others = [example.load_other_table()] if example.other_table else []
    return [Document((table,), name=name) for table in (example.load_table(), *others)]


def problem_for(example: Example, method: str, sees_images: bool = False) -> Problem:
    """What a student of this method is given, which never includes the answers.

    `vision` gets the image alone. The others get the true tables, or the image as the reader reads it
    where there are none. A `grounded` student that `sees_images` gets the image as well.
    """
    if not example.question:
        raise InputError(f"Example {example.id!r} has no question. Make some with gridsight annotate.")
    image = example.image_path
    if method == "vision" and not image:
        raise InputError(f"Example {example.id!r} has no image for a vision student. Run gridsight render.")
    documents, images = [], []
    if method != "vision":
        documents = [read.load(image)] if image and not example.table else true_documents(example)
    if image and (method == "vision" or (method == "grounded" and sees_images)):
        from gridsight.read.image import open_image

        images = [open_image(image)]
    return Problem(example.question, documents, images, example.context or "", example.choices or ())
