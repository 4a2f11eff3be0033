"""Small files that stand for a great deal of data are read cheaply or refused, in a process with little memory."""

import gzip
import io
import re
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from openpyxl.styles import PatternFill

CAP_BYTES = 900_000_000
READER = f"""
import pathlib, resource, sys
from linecheck.data.files import reading, sheets
from linecheck.errors import InputError
from linecheck.schemas.files import Upload

# Libraries reserve memory that they never touch, so the cap is on what is taken from here on.
reading.read_file(Upload(file=b"x,y\\n1,2\\n"))
status = pathlib.Path("/proc/self/status").read_text()
cap = int(status.split("VmData:")[1].split()[0]) * 1024 + {CAP_BYTES}
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
try:
    table, _ = reading.read_file(Upload(file=sys.stdin.buffer.read()))
    print(len(table.column("y").values), "rows read")
except InputError as error:
    print(type(error).__name__, error.detail)
"""
SHEET = "xl/worksheets/sheet1.xml"


def workbook(change=lambda book: None, edit=lambda name, xml: xml):
    book, saved, edited = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in [("x", "y"), *((i, i * i % 7) for i in range(20))]:
        book.active.append(row)
    change(book)
    book.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(edited, "w", zipfile.ZIP_DEFLATED) as target:
        parts = {"xl/sharedStrings.xml": b"<sst></sst>"} | {name: source.read(name) for name in source.namelist()}
        for name, xml in parts.items():
            target.writestr(name, edit(name, xml))
    return edited.getvalue()


def stray(book):
    book.active["Z1000000"] = "note"


def coloured(book):
    book.active["XFD1000000"].fill = PatternFill("solid", fgColor="FFFF00")


def stray_on_another_sheet(book):
    other = book.create_sheet("Scratch")
    other["A1"] = other["XFD1000000"] = "note"


def one_long_text_everywhere(name, xml):
    if name == "xl/sharedStrings.xml":
        return b"<sst><si><t>" + b"a" * 32_000 + b"</t></si></sst>"
    rows = b"".join(b'<row r="%d"><c r="A%d" t="s"><v>0</v></c></row>' % (i, i) for i in range(30, 60_000))
    return xml.replace(b"</sheetData>", rows + b"</sheetData>")


def without_addresses(name, xml):
    far = b'<row r="1000000">' + b"<c/>" * 25 + b"<c><v>1</v></c></row></sheetData>"
    return re.sub(rb'<c r="\w+"', b"<c", xml).replace(b"</sheetData>", far)


def with_prefixes(name, xml):
    """As some programs write a sheet, with the address last and in small letters."""
    if name != SHEET:
        return xml
    xml = re.sub(rb'<c r="(\w+)"([^>]*)>', lambda cell: b"<c%s r='%s'>" % (cell[2], cell[1].lower()), xml)
    return re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x=")


def open_document(repeats):
    def row(cells, times=1):
        return f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>'

    names = "".join(f'<table:table-cell office:value-type="string" office:string-value="{name}"/>' for name in "xy")
    ones = '<table:table-cell office:value-type="float" office:value="1" table:number-columns-repeated="2"/>'
    empty = '<table:table-cell table:number-columns-repeated="1024"/>'
    rows, content = row(names) + row(ones, repeats) + row(empty, 1_000_000), io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<office:body><table:table table:name="a">{rows}</table:table></office:body>')
    return content.getvalue()


def names(n, delimiter=b","):
    return delimiter.join([b"y", *(b"x%d" % j for j in range(n - 1))]) + b"\n"


FILES = {
    "many names over short rows": (lambda: names(1502) + b"1,2\n" * 400_000, "LimitError .*values"),
    "many names over empty lines": (lambda: names(1502) * 2 + b"\n" * 1_000_000, "LimitError .*values"),
    "one long row at the end": (lambda: b"x,y\n" + b"1,2\n" * 400_000 + names(1502), "LimitError .*values"),
    "gzipped ones": (lambda: gzip.compress(names(25) + (b"1," * 24 + b"1\n") * 10**6, 1), "1000000 rows read"),
    "gzipped past the limit": (lambda: gzip.compress(b"1" * 10**7, 1) * 200, "LimitError .*body_bytes"),
    "one endless line": (lambda: b"1," * 10**7, "LimitError .*columns"),
    "spaces": (lambda: names(40, b" ") + (b"1 " * 39 + b"1\n") * 800_000, "LimitError .*values"),
    "stray cell": (lambda: workbook(stray), "LimitError .*row 1,000,000 and column Z"),
    "stray cell and no stored size": (
        lambda: workbook(stray, lambda _, xml: re.sub(rb"<dimension[^>]*>", b"", xml)),
        "LimitError .*column Z",
    ),
    "stray cell and prefixes": (lambda: workbook(stray, with_prefixes), "LimitError .*row 1,000,000 and column Z"),
    "prefixes": (lambda: workbook(edit=with_prefixes), "20 rows read"),
    "stray cell and no addresses": (lambda: workbook(edit=without_addresses), "LimitError .*column Z"),
    "one long text everywhere": (lambda: workbook(edit=one_long_text_everywhere), "LimitError .*bytes of text"),
    "far empty cell": (lambda: workbook(coloured), "20 rows read"),
    "stray cell on another sheet": (lambda: workbook(stray_on_another_sheet), "20 rows read"),
    "ods with empty rows": (lambda: open_document(20), "20 rows read"),
    "ods with repeated rows": (lambda: open_document(40_000_000), "LimitError .*values"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.parametrize("name", FILES)
def test_a_file_is_cheap_to_read_or_is_refused(name):
    make, outcome = FILES[name]
    run = subprocess.run([sys.executable, "-c", READER], input=make(), capture_output=True, check=False)
    assert re.match(outcome, run.stdout.decode(), re.IGNORECASE), (run.stdout, run.stderr[-500:])
