import gzip
import io
import json

import numpy as np
import openpyxl
import pytest

from tests.support import LINE, serving

LIMITS = {
    "body_bytes": 200_000,
    "answer_bytes": 150_000,
    "values": 20_000,
    "rows": 3000,
    "columns": 20,
    "design_cells": 10_000,
    "levels": 10,
    "workbook_bytes": 100_000,
}


@pytest.fixture(scope="module")
def strict():
    with serving(workers=1, **{f"max_{name}": limit for name, limit in LIMITS.items()}) as service:
        yield service


def numbers(rows, columns="xy"):
    return {name: np.random.default_rng(i).integers(9, size=rows) for i, name in enumerate(columns)}


@pytest.mark.parametrize(
    ("setting", "status", "data", "formula"),
    [
        ("BODY_BYTES", 413, LINE | {"junk": "." * 200_000}, "y ~ x"),
        ("VALUES", 413, numbers(2500, "xyabcdefg"), "y ~ x"),
        ("ROWS", 413, numbers(3001), "y ~ x"),
        ("COLUMNS", 413, numbers(12, "xyabcdefghijklmnopqrs"), "y ~ x"),
        ("DESIGN_CELLS", 413, numbers(2500), "y ~ factor(x)"),
        ("LEVELS", 422, LINE | {"x": [*range(11), 0]}, "y ~ factor(x)"),
        ("ANSWER_BYTES", 413, numbers(2500), "y ~ x"),
    ],
)
def test_each_limit_is_named(strict, setting, status, data, formula):
    assert f"LINECHECK_MAX_{setting}" in strict.refusal(data, formula, status)["detail"]


def test_gzipped_columns_that_are_too_long_are_refused_before_they_are_parsed():
    column = b"[" + b"1," * 12_000_000 + b"1]"
    body = gzip.compress(b'{"data": {"x": %b, "y": %b}, "model": {"formula": "y ~ x"}}' % (column, column))
    with serving(workers=1, max_memory_bytes=200_000_000) as api:
        response = api.post("/v1/diagnose", content=body, headers={"content-encoding": "gzip"})
    assert (len(body) < 50_000, response.status_code, "LINECHECK_MAX_ROWS" in response.text) == (True, 413, True)


def test_punctuation_in_text_counts_towards_no_limit(strict):
    assert strict.diagnose(LINE | {"remark": ['\\",,[{' * 1000 + "\\"] * 12}, plots=[])["fit"]["n"] == 12


def test_a_chunked_or_inflated_body_is_capped_too(strict):
    padded = json.dumps({"data": LINE, "model": {"formula": "y ~ x"}}).encode() + b" " * 300_000
    chunked = strict.post("/v1/diagnose", content=iter([padded[:150_000], padded[150_000:]]))
    zipped = strict.post("/v1/diagnose", content=gzip.compress(padded), headers={"content-encoding": "gzip"})
    for response in (chunked, zipped):
        assert (response.status_code, "LINECHECK_MAX_BODY_BYTES" in response.text) == (413, True)
    assert strict.diagnose(LINE)["fit"]["n"] == 12


@pytest.mark.parametrize(("setting", "rows", "far_cell"), [("WORKBOOK_BYTES", 2500, "C1"), ("VALUES", 5, "XFD90000")])
def test_a_workbook_is_measured_before_it_is_unzipped(strict, setting, rows, far_cell):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [("x", "y"), *[(1, 2)] * rows]:
        book.active.append(row)
    book.active[far_cell] = "note"
    book.save(content)
    assert f"LINECHECK_MAX_{setting}" in strict.upload(content.getvalue(), "/v1/tables", 413)["detail"]
