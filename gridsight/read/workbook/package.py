"""The parts of an xlsx file, and how they refer to each other."""

from __future__ import annotations

import posixpath
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

#: lxml's own annotations do not cover the `{*}` searches that reading both namespaces of the format takes.
Element = Any


class Tab(NamedTuple):
    name: str
    part: str
    hidden: bool


class Link(NamedTuple):
    kind: str
    part: str


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.main = self.linked("", "officeDocument")[0]

    def tree(self, part: str) -> Element:
        with self.archive.open(part) as file:
            return etree.parse(file, etree.XMLParser(resolve_entities=False)).getroot()

    def links(self, part: str) -> dict[str, Link]:
        """The parts that this one refers to, by id."""
        folder = posixpath.dirname(part)
        if links_part(part) not in self.archive.NameToInfo:
            return {}
        return {
            link.get("Id"): Link(
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")))).lstrip("/"),
            )
            for link in self.tree(links_part(part)).iterfind("{*}Relationship")
            if link.get("TargetMode") != "External"
        }

    def linked(self, part: str, kind: str) -> list[str]:
        links = self.links(part).values()
        return [link.part for link in links if link.kind == kind and link.part in self.archive.NameToInfo]

    @cached_property
    def workbook(self) -> Element:
        return self.tree(self.main)

    @cached_property
    def tabs(self) -> list[Tab]:
        """The sheets that hold cells, and not just a chart."""
        links, tabs = self.links(self.main), []
        for sheet in self.workbook.iterfind("{*}sheets/{*}sheet"):
            link = next((links.get(v) for name, v in sheet.items() if name.endswith("}id")), None)
            if link and link.kind == "worksheet":
                tabs.append(Tab(sheet.get("name", ""), link.part, sheet.get("state", "visible") != "visible"))
        return tabs

    def setting(self, element: str, name: str) -> bool:
        return any(is_on(found.get(name)) for found in self.workbook.iterfind("{*}" + element))


def links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", name + ".rels")


def is_on(value: str | None) -> bool:
    return value in ("1", "true")
