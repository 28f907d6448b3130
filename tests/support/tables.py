"""A table's rows, as the content of a file."""

import csv
import io
import zipfile

import openpyxl


def delimited(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def workbook(rows, **formats):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in formats.items():
        book.active[cell].number_format = number_format
    return saved(book)


def sheets(hidden=(), **rows_by_title):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in rows_by_title.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    return saved(book)


def saved(book):
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def with_xml_replaced(content, *pairs):
    """A workbook as another program would have saved it."""
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(changed, "w") as new:
        parts = {name: old.read(name).decode().replace(" />", "/>") for name in old.namelist()}
        for before, after in pairs:
            assert any(before in text for text in parts.values()), before
            parts = {name: text.replace(before, after) for name, text in parts.items()}
        for name, text in parts.items():
            new.writestr(name, text)
    return changed.getvalue()
