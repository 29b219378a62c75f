"""The rows of a workbook that a filter, or the user, has hidden."""

import re
import zipfile
from pathlib import PurePosixPath
from xml.etree import ElementTree

from cobid.reports.sources import File

_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row(?=[^<>]*\shidden=["'](?:1|true))[^<>]*\sr=["'](\d{1,9})""")


def hidden_rows(file: File, sheet: str) -> list[int]:
    """Their numbers, as the user sees them. Only .xlsx and .xlsm files tell."""
    if not zipfile.is_zipfile(file.path):
        return []
    with zipfile.ZipFile(file.path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return []
        book, links = (
            ElementTree.fromstring(archive.read(name)) for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        )
        ids = [
            value
            for entry in book.iterfind(".//{*}sheet")
            for key, value in entry.items()
            if entry.get("name") == sheet and key.endswith("}id")
        ]
        parts = [PurePosixPath("/xl", link.attrib["Target"]) for link in links if link.get("Id") in ids]
        return [int(row) for part in parts for row in _HIDDEN_ROW.findall(archive.read(str(part)[1:]))]
