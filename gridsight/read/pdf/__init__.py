"""Tables from PDF files."""

from gridsight.read.pdf.parts import on_page
from gridsight.read.pdf.reader import MAX_PAGES, read_pdf
from gridsight.read.pdf.source import page_count, page_image

__all__ = ["MAX_PAGES", "on_page", "page_count", "page_image", "read_pdf"]
