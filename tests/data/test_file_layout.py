"""Finding the table in a file, and how its numbers and dates are spelt. Each case is a kind of published file."""

import csv
import gzip
import io
from datetime import date

import numpy as np
import openpyxl
import pytest

from linecheck.data.files.reading import read_file
from linecheck.errors import DataError
from linecheck.schemas.files import TableUpload
from linecheck.services.tables import file_table

X = [6.8, 5.3, 5.5, 7.6, 5.4, 1.7, 4.7, 9.9]
Y = [5.8, 6.7, 6.9, 6.6, 7.6, 3.9, 5.2, 9.8]
HEADER = "plant,x,y\n"
BODY = "".join(f"s{i},{x},{y}\n" for i, (x, y) in enumerate(zip(X, Y, strict=True)))
PAIRS = "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True))


def as_workbook(text):
    def typed(cell):
        try:
            return float(cell)
        except ValueError:
            return cell or None

    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in csv.reader(io.StringIO(text)):
        book.active.append([typed(cell) for cell in row])
    book.save(content)
    return content.getvalue()


def read(content, **fields):
    return file_table(TableUpload(file=content.encode() if isinstance(content, str) else content, **fields))


def column(cells, delimiter="\t", other="7", **fields):
    """Reads cells beside a second column, and gives them with the notes."""
    table = read(f"a{delimiter}b\n" + "".join(f"{cell}{delimiter}{other}\n" for cell in cells), **fields)
    return table.data["a"], " ".join(table.file.notes)


AROUND_THE_DATA = {
    "title": ("Trial 4\n\n" + HEADER + BODY, "row 1 ('Trial 4')"),
    "details": ("Operator,Ann\nExported,2024-09-01\nRows,8\n" + HEADER + BODY, "titles"),
    "details as wide as the table": ("Operator,Ann\nRows,8\nx,y\n" + PAIRS, "titles"),
    "groups above the names": (",Measured,Measured\n" + HEADER + BODY, "titles"),
    "logger": ("TOA5,site,1234\n" + HEADER + "TS,degC,NTU\n,Avg,Smp\n" + BODY, "units: rows 3"),
    "units under two names": ("x,y\ndegC,NTU\n" + PAIRS, "units: row 2"),
    "units that name the first column": (",x,y\nunit,m/s,NTU\n" + BODY, "units: row 2"),
    "questions": (HEADER + 'Plant ID,How bright?,How heavy?\n{"id":0},{"id":1},{"id":2}\n' + BODY, "rows 2"),
    "rule under the header": (HEADER + "-----,-----,-----\n" + BODY, "row 2"),
    "mean and SD": (HEADER + BODY + "Mean,5.86,6.56\nSD,2.38,1.74\n", "summary of the other rows: rows 10"),
    "SD alone": (HEADER + BODY + f"SD,{np.std(X, ddof=1):.2f},{np.std(Y, ddof=1):.2f}\n", "row 10"),
    "total in another language": (HEADER + BODY + "Yhteensä,46.9,52.5\n", "row 10"),
    "total without a label": ("x,y\n" + PAIRS + "46.9,52.5\n", "row 10"),
    "means without a label": (HEADER + BODY + ",5.86,6.56\n,2.38,1.74\n", "rows 10"),
    "total on top": (HEADER + "Total,46.9,52.5\n" + BODY, "row 2"),
    "total above notes": (HEADER + BODY + "Total,46.9,52.5\n\nSource: a survey\n", "row 12"),
    "rule and source": (HEADER + BODY + "__________\nOwn survey\n" + "More\n" * 20, "19 more"),
    "end mark": (HEADER + BODY + "[END]\n", "[END]"),
    "key to the gap marks": (HEADER + BODY + "\nSpecial value\n:,not available\n", "rows 11"),
    "code fence": ("```csv\n" + HEADER + BODY + "```\n", "```"),
    "remark in an unnamed column": (
        "plant,x,y,\n" + BODY.replace("\n", ",\n").replace("6.9,", "6.9,check this"),
        "'check this' in row 4",
    ),
    "remark beyond the header": (HEADER + BODY.replace("6.9", "6.9,check this"), "'check this' in row 4"),
}


@pytest.mark.parametrize("saved", [str, as_workbook])
@pytest.mark.parametrize("name", AROUND_THE_DATA)
def test_what_surrounds_the_data_is_left_out_with_a_note(name, saved):
    text, noted = AROUND_THE_DATA[name]
    table = read(saved(text))
    assert {name: cells for name, cells in table.data.items() if name not in ("plant", "row_names")} == {"x": X, "y": Y}
    assert noted in " ".join(table.file.notes)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("country,gini\nArland,..\nB,1.5\nC,3.0\nD,2.7\n", 4),
        ("site,lead\nA,trace\nB,1.5\nA,3.0\nB,2.7\n", 4),
        ("sample,Na\nA,NA\nB,1.5\nC,3.0\nD,2.7\n", 4),
        (HEADER + BODY + "SD,3.1,4.4\n", 9),
        (HEADER + BODY + "Max,9.9,4.4\n", 9),
        (HEADER + BODY + "s8,***,***\n", 9),
        ("a,b,y\n-1,-1,3\n1,-1,5\n-1,1,7\n1,1,9\n0,0,6\n", 5),
        ("x,y\n1,1\n2,2\n3,3\n", 3),
        ("sex,y\nMale,1\nFemale,2\nTotal,3\nMale,2\nFemale,2\nTotal,4\n", 6),
        ("name,city\nAnn,Lima\nBob,Oslo\nCy,\n", 3),
        ((HEADER + BODY + "s8,,\n").replace("\n", "\r\r\n"), 9),
    ],
)
def test_data_that_resembles_a_header_or_a_summary_is_kept(text, rows):
    table = read(text)
    assert (table.rows, table.file.skip_rows) == (rows, 0)


def test_no_row_of_random_data_is_taken_for_anything_else(rng):
    for _ in range(100):
        shape = rng.integers(3, 30), rng.integers(2, 5)
        values = rng.choice([rng.poisson(1.5, shape), rng.normal(5, 2, shape).round(rng.integers(3))])
        text = "\n".join(",".join(map(str, row)) for row in ["abcd"[: shape[1]], *values.tolist()])
        assert list(read(text).data.values()) == values.T.tolist(), text


@pytest.mark.parametrize("header", ["country,2019,2020", "country,2019-Q1,2019-Q2", "country,10,20"])
def test_figures_can_be_names(header):
    table = read(f"Exports\n{header}\n{BODY}")
    assert (list(table.data), table.rows) == (header.split(","), 8)


@pytest.mark.parametrize("saved", [str, as_workbook])
@pytest.mark.parametrize(
    ("text", "said"),
    [
        (BODY, "no header: row 1"),
        ("Trial 4\n" + BODY, "no header: row 2"),
        ("1990,9.8,***\n1991,5.6,9.4\n1992,4.2,6.9\n", "no header: row 1"),
        ("Arland,..\nB,1.5\nC,3.0\nD,2.7\n", "no header"),
        (HEADER + BODY + HEADER + BODY, "header comes again at row 10"),
        (HEADER + BODY + "\nYearly\nyear,low,high\n" + BODY, "skip 11 rows"),
    ],
)
def test_a_missing_or_second_header_is_named(text, said, saved):
    with pytest.raises(DataError, match=said):
        read(saved(text))


def test_a_header_one_name_short_is_read_as_r_does_unless_the_last_column_may_be_the_unnamed_one():
    table = read("x,y\n" + BODY)
    assert (table.data["x"], table.data["row_names"][0]) == (X, "s0")
    with pytest.raises(DataError, match="either the first column or the last"):
        read(HEADER + BODY.replace("\n", ",\n").replace("6.9,", "6.9,check this"))


@pytest.mark.parametrize(("first", "kept"), [(0, None), (1, None), (2005, [2005, 2006, 2007])])
def test_an_unnamed_first_column_is_dropped_only_if_it_counts_the_rows(first, kept):
    assert read(",x\n" + "".join(f"{first + i},{X[i]}\n" for i in range(3))).data.get("row_names") == kept


def test_two_columns_of_one_name_block_only_themselves():
    table = read("note,x,note\na,1,b\nc,2,d\n")
    assert (table.data, table.types) == ({"x": [1, 2]}, {"x": "number"})
    assert "More than one column is named 'note'" in table.columns[0].problem


@pytest.mark.parametrize(
    ("text", "delimiter", "last"),
    [
        ("Date and time,Water level\n13 Mar 2024 10:00,1.4\n14 Mar 2024 10:00,4.2\n", ",", [1.4, 4.2]),
        ("x, m;y, s\n1,5;2,5\n3,5;4,5\n", ";", [2.5, 4.5]),
        ("tags,y\na;b,1\nc;d,2\n", ",", [1, 2]),
        ("x y\n1,5 2,5\n3,5 4,5\n", " ", [2.5, 4.5]),
        ("  x    y\n  1  2.5\n 10 12.5 \n", " ", [2.5, 12.5]),
        ('"who" "y"\n"Li,  A" 1\n"Wu, B" 2\n', " ", [1, 2]),
        ('y, who\n1, "Li, A"\n2, "Wu, B"\n', ",", ["Li, A", "Wu, B"]),
        ('y,note\r1,"two\rlines"\r2,5" nail\r', ",", ["two\nlines", '5" nail']),
    ],
)
def test_the_delimiter_is_the_mark_that_splits_rows_evenly(text, delimiter, last):
    table = read(text)
    assert (table.file.delimiter, list(table.data.values())[-1]) == (delimiter, last)


def test_long_answers_with_line_breaks_do_not_hide_the_delimiter():
    answer = '"Some words; then, some more\nand a second line\nand the third line"'
    table = read("x;y;answer\n" + "".join(f"{i};{i * i % 7};{answer}\n" for i in range(9)))
    assert (table.file.delimiter, table.data["x"]) == (";", list(range(9)))


@pytest.mark.parametrize(
    ("words", "last_number", "read_as"),
    [
        ("male female", 4, None),
        ("MALE FEMALE", 4, None),
        ("YES NO", 4, None),
        ("EU APAC", 4, "NA"),
        ("EU APAC", "NA", None),
    ],
)
def test_na_among_words_is_missing_unless_it_is_one_of_their_codes(words, last_number, read_as):
    rows = zip([*words.split(), "NA", "NA"], [7, 1, 2, last_number], strict=True)
    assert read("g,y\n" + "".join(f"{word},{number}\n" for word, number in rows)).data["g"][2] == read_as


def test_bands_and_numbered_labels_are_not_an_accountants_negatives():
    table = read("age,item,balance,y\n50-,(1),12-,1\n55-,(2),7,5\n60-,(3),(3),2\n")
    assert table.data == {
        "age": ["50-", "55-", "60-"],
        "item": ["(1)", "(2)", "(3)"],
        "balance": [-12, 7, -3],
        "y": [1, 5, 2],
    }
    assert "In column 'balance', '12-' was read as a negative number." in table.file.notes


@pytest.mark.parametrize("saved", [str.encode, as_workbook, lambda text: gzip.compress(f"sep=,\n{text}".encode())])
def test_rows_are_numbered_as_a_spreadsheet_shows_them(saved):
    text = '\nTrial 4\nnote,x,y\n,kg,kg\n"two\nlines",1,2\n\nshort,2\nc,3,5\nd,4,4\n'
    table, _ = read_file(TableUpload(file=saved(text)))
    assert (table.source_rows.tolist(), table.column("x").values.tolist()) == ([5, 7, 8, 9], [1, 2, 3, 4])


@pytest.mark.parametrize(
    ("cells", "expected", "noted"),
    [
        (["30/06/68", "30/06/69", "30/06/76"], ["1968-06-30", "1969-06-30", "1976-06-30"], "1968 to 1976"),
        (["30-Jun-45", "30-Jun-85", "30-Jun-05"], ["1945-06-30", "1985-06-30", "2005-06-30"], "1945 to 2005"),
        (["30/06/1912", "30/06/13"], ["1912-06-30", "1913-06-30"], "1913"),
        (["Nov-99", "Dec-99", "Jan-00"], ["1999-11-01", "1999-12-01", "2000-01-01"], "1999 to 2000"),
        (["Dec-23", "Jan-24", "Feb-24"], ["2023-12-01", "2024-01-01", "2024-02-01"], "first day"),
        (["Jan-23", "Jan-24", "Jan-25"], ["Jan-23", "Jan-24", "Jan-25"], "a day or a month"),
        (["12.2021", "01.2022"], ["2021-12-01", "2022-01-01"], "first day"),
        (["2021.11", "2021.12", "2022.01"], ["2021-11-01", "2021-12-01", "2022-01-01"], "first day"),
        (["12/2023", "01/2024"], ["2023-12-01", "2024-01-01"], "first day"),
        (["2019-Q4", "2020-Q1"], ["2019-10-01", "2020-01-01"], "first day"),
        (["2021M01", "2021M12"], ["2021-01-01", "2021-12-01"], "first day"),
        (["1/13/2024 12:05 AM", "1/13/2024 1:05:09 pm"], ["2024-01-13T00:05:00", "2024-01-13T13:05:09"], ""),
        (["13.01.2024 10:00+02:00", "14.01.2024"], ["2024-01-13T10:00:00", "2024-01-14"], ""),
        (["1.2019", "1.2034", "1.1987"], [1.2019, 1.2034, 1.1987], ""),
        (["1.234", "2.073"], [1.234, 2.073], "decimal mark"),
        (["1,5", "2", "3,25"], [1.5, 2, 3.25], ""),
    ],
)
def test_dates_and_numbers_are_respelt_and_guesses_noted(cells, expected, noted):
    found, notes = column(cells)
    assert found == expected
    assert noted in notes if noted else not notes


@pytest.mark.parametrize("cells", [["739", "2.073"], ["12", "1.450"], ["739"] * 400 + ["2.073"]])
def test_a_point_that_may_separate_thousands_follows_the_other_columns_or_is_asked_about(cells):
    with pytest.raises(DataError, match="See decimal"):
        column(cells)
    assert column(cells, other="0,75")[0][-1] == int(cells[-1].replace(".", ""))
    assert column(cells, other="0.75")[0][-1] == column(cells, decimal=".")[0][-1] == float(cells[-1])


def test_ticked_boxes_are_not_decimals():
    ticks = ["1", "2", "3", "1,2"]
    assert column(ticks, other="0.75")[0] == column(ticks, decimal=".")[0] == ticks
    assert column([*ticks, "1,2,3"])[0] == [*ticks, "1,2,3"]
    assert column(ticks, other="0,75")[0] == [1, 2, 3, 1.2]
    with pytest.raises(DataError, match="list of codes"):
        column(ticks)


def test_dates_that_a_spreadsheet_half_converted_are_refused():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [("day", "y"), (date(2024, 11, 3), 1), (date(2024, 12, 3), 2), ("13/03/2024", 3)]:
        book.active.append(row)
    book.save(content)
    assert "swapped the day and month" in read(content.getvalue()).columns[0].problem


def test_no_mangling_of_a_file_causes_anything_but_a_refusal(rng):
    pieces = [*',,;;\t\n\n\n"" .-:#%(1209e', "Total", "NA", "1e999", "13/01/", "Jan-", "é", "\r", "\n\n", "2020"]
    texts, read_whole = [text for text, _ in AROUND_THE_DATA.values()], 0
    for _ in range(300):
        text = texts[rng.integers(len(texts))][: rng.integers(1, 300)]
        for place in rng.integers(len(text), size=rng.integers(6)):
            text = text[:place] + pieces[rng.integers(len(pieces))] + text[place + rng.integers(3) :]
        try:
            table = read(text)
        except DataError:
            continue
        assert {len(cells) for cells in table.data.values()} <= {table.rows}, text
        read_whole += 1
    assert read_whole > 60
