"""The reader's values for cells, headers, workbooks and data frames."""

import re
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pytest

import csnc
from csnc.art.table_file import TableFile
from csnc.base.diagnostics import Mistake, Source, Span
from csnc.base.limits import Limits
from csnc.base.numerals import Numeral
from csnc.language.scope import Scope
from csnc.language.tables import read_frame
from csnc.tables.files import read_sheets
from csnc.tables.header import find_start
from csnc.tables.table import Table


def column_of(path, name, sheet=None, factor=1):
    """A Numeral is given as its text and its value."""
    limits = Limits(factor)
    table = Table(find_start(str(path), read_sheets(path, sheet, limits), [name]), limits)
    (column,) = (column for column in table.columns if column.name == name)
    atoms = [(str(atom), atom.value) if isinstance(atom, Numeral) else atom for atom in table.values(column)]
    return [atoms[code] for code in column.codes]


def numeral(text, value=None):
    return text, Decimal(value or text)


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "t.csv").write_text(text, "utf-8")
        return tmp_path / "t.csv"

    return saved


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return workbook


def rewrite(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, re.sub(old, new, part))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1.1|1.10|1.0|-0", [1.1, numeral("1.10"), numeral("1.0"), numeral("-0")]),
        ("1E3|1000|1e-05", [numeral("1E3"), 1000, 1e-5]),
        ("08|007|+5|9007199254740993", list(map(numeral, ["08", "007", "+5", "9007199254740993"]))),
        ("A|B|C|D|E|2E1|1,2|7|$9", [*"ABCDE", numeral("2E1"), "1,2", 7, numeral("$9", 9)]),
        ("1,50|1.200|1 200,5|\u22123", [numeral("1.50"), 1200, 1200.5, -3]),
        ("1.250|0.125", [numeral("1.250"), 0.125]),
        ("$1,200|$900", [numeral("$1,200", 1200), numeral("$900", 900)]),
        ("-$5|($5)|$-5|$ (5)", [numeral(text, -5) for text in ("-$5", "($5)", "$-5", "$ (5)")]),
        ("1.200,50 €|3 €", [numeral("1.200,50 €", "1200.5"), numeral("3 €", 3)]),
        ("1.200 €|900 €", [numeral("1.200 €", 1200), numeral("900 €", 900)]),
        ("9%|12,5 %", [numeral("9%", "0.09"), numeral("12,5 %", "0.125")]),
        ("9:00|2024-10-01|192.168.100.200|($5", ["9:00", "2024-10-01", "192.168.100.200", "($5"]),
        ("1e999|5", ["1e999", 5]),
    ],
)
def test_cells(saved, cells, values):
    assert column_of(saved("k;v\n" + "".join(f"a;{cell}\n" for cell in cells.split("|"))), "v") == values


@pytest.mark.parametrize("cells", ["$5|7|€5", "$1,200.50|$3|1.200,50 €", "US$5|US$6|A$5", "£5|free|(€5)|ask|none|soon"])
def test_a_column_that_mixes_currencies(saved, cells):
    one, _, other, *_ = amounts = cells.split("|")
    path = saved("k;v\n" + "".join(f"a;{cell}\n" for cell in amounts))
    message = re.escape(f"mixes currencies in row 4, column 'v': '{other}' after '{one}'")
    with pytest.raises(csnc.ProblemError, match=message):
        csnc.compile(f'hypothesis x[csv("{path.as_posix()}", "v")]')
    with pytest.raises(csnc.ProblemError, match=message):
        csnc.cluster_table(path, header=True)
    assert set(column_of(path, "k")) == {"a"}


def test_each_column_may_have_its_own_currency(saved):
    path = saved("v;w\n$5;€5\n7;in $\n9%;€6\n")
    assert (column_of(path, "v")[0], column_of(path, "w")[0]) == (numeral("$5", 5), numeral("€5", 5))


@pytest.mark.parametrize("separator", ";\t")
@pytest.mark.parametrize("worth", ["1.250", "1,250"])
@pytest.mark.parametrize("others", [("x", "y"), ("9.30", "10.15"), ("1.1", "1.10"), ("24.12", "1."), ("1,2", "1,2,3")])
def test_a_group_of_three_needs_evidence(saved, separator, worth, others):
    text = f"item;worth;other\na;{worth};{others[0]}\nb;900;{others[1]}\n".replace(";", separator)
    with pytest.raises(csnc.ProblemError, match="ambiguous in row 2, column 'worth'"):
        column_of(saved(text), "worth")


@pytest.mark.parametrize(
    ("text", "value"),
    [("k,v\na,1.125", 1.125), ("k;v\n0.75;1.125", 1.125), ("k;v\n2,5;1.125", 1125), ('k,v\n2.5,"1,125"', 1125)],
)
def test_evidence_of_the_decimal_mark(saved, text, value):
    assert column_of(saved(text), "v") == [value]


@pytest.mark.parametrize(
    ("rows", "row"),
    [
        ("Total,14|a,5|b,7|c,2", 2),
        ("a,5|TOTAL:,14|b,7|c,2", 3),
        ("a,$5|b,$7|Total (all),$12", 4),
        ("a,5|b,7|North subtotal,12|c,2|South subtotal,2|Grand total,14", 4),
    ],
)
def test_totals_anywhere(saved, rows, row):
    with pytest.raises(csnc.ProblemError, match=f"totals, in row {row}"):
        column_of(saved("item,worth\n" + rows.replace("|", "\n")), "item")


def test_a_row_that_is_only_named_total(saved):
    assert column_of(saved("firm,wells\nShell,5\nTotal,5\nBP,7\n"), "wells") == [5, 5, 7]


@pytest.mark.parametrize("text", ['"a" "b"\n"a" 0 0.125\n"b" 3 4\n', "a\tb\na\t0\t0.125\nb\t3\t4\n"])
def test_the_short_header_of_r(saved, text):
    path = saved(text)
    problem = path.with_name("p.csn")
    problem.write_text('set T = matrix("t.csv") hypothesis x[T]')
    labels = csnc.load(problem).network.families[0].axes[0].labels
    assert labels == [("a", "a", 0), ("a", "b", 0.125), ("b", "a", 3), ("b", "b", 4)]
    assert [column.name for column in TableFile(str(path), None, None, Limits()).columns] == ["column 1", "a", "b"]


def test_a_short_header_that_may_be_a_slip(saved):
    assert column_of(saved('"item" "kg"\n"1" "a b" 1.125\n"2" "c" 2\n'), "kg") == [1.125, 2]
    with pytest.raises(csnc.ProblemError, match="3 cells in row 2"):
        column_of(saved("item\tkg\na\t1\tnew\nb\t2\told\n"), "kg")
    with pytest.raises(csnc.ProblemError, match="3 cells in row 2"):
        TableFile("t", "name,kg\ncat,4,5\ndog,20,5\n", None, Limits())


@pytest.mark.parametrize(
    ("text", "has_header"),
    [
        ("country,2020,2021,2022\nC0,11.3,51.4,12.3\nC1,4,5.5,6", True),
        (",2020,2010\nC0,11,51\nC1,4,5", True),
        ("shop,1,2,3,4\nC0,11,51,12,9\nC1,40,5,6,7", True),
        ("shop,2024-01,2024-02\nC0,11,51\nC1,4,5", True),
        ("Al,1990,2020\nBo,1985,2001\nCy,1970,1999", False),
        ("1,2,3,4\n1,5,3,2\n2,2,1,4", False),
    ],
)
def test_numbers_as_headings(text, has_header):
    assert TableFile("t", text, None, Limits()).has_header == has_header


def test_clustering_money_percentages_and_ids():
    text = 'id,cost,rate,part\n007,"$1,200",9%,1.1\n045,($200),11%,1.10\n012,$200,10%,1.1\n'
    features = csnc.cluster_table("t", 0.9, text=text, categorical=["part"]).features
    assert [feature.kind for feature in features] == ["name", "number", "number", "category"]
    assert [each.cells.tolist() for each in features[1:]] == [[1200, -200, 200], [0.09, 0.11, 0.1], [0, 1, 0]]


def test_a_workbooks_typed_cells(workbook):
    cells = [1.125, 1.1 * 3, 7, "1,5", True, time(9), time(9, 0, 30), date(2024, 10, 1), datetime(2024, 10, 1, 9)]
    path = workbook(Staff=[["Rota"], [], [None, "v", "w"], *([None, cell, timedelta(hours=30)] for cell in cells)])
    texts = ["TRUE", "09:00", "09:00:30", "2024-10-01", "2024-10-01 09:00"]
    assert column_of(path, "v") == [1.125, 3.3, 7, "1,5", *texts]
    assert column_of(path, "w")[0] == "30:00"
    assert TableFile(str(path), None, True, Limits()).rows[0] == 4


def test_typed_numbers_say_nothing_of_those_stored_as_text(workbook):
    assert column_of(workbook(A=[["v"], [1.125], ["1,5"]]), "v") == [1.125, 1.5]
    with pytest.raises(csnc.ProblemError, match="ambiguous in row 3"):
        column_of(workbook(A=[["v", "w"], [0.75, 0.75], ["1.250", 2]]), "v")


def test_the_columns_find_the_sheet(workbook):
    path = workbook(Hidden=[["id"], [0]], Staff=[["id", "hours"], [1, 8]], Rooms=[["id", "beds"], [2, 4]])
    assert (column_of(path, "beds"), column_of(path, "id", "staff"), column_of(path, "id", "Hidden")) == ([4], [1], [0])
    with pytest.raises(csnc.ProblemError, match="any of the sheets Staff, Rooms"):
        column_of(path, "id")
    with pytest.raises(csnc.ProblemError, match="no sheet 'Stuff'"):
        column_of(path, "id", "Stuff")


def test_a_matrix_in_a_workbook_with_notes(workbook):
    path = workbook(Notes=[["Roads"], ["in km"]], Km=[[None, "a", "b"], ["a", None, 1.125], ["b", 2]])
    path.with_name("p.csn").write_text('set T = matrix("t.xlsx") hypothesis x[T]')
    assert csnc.load(path.with_name("p.csn")).network.families[0].axes[0].labels == [("a", "b", 1.125), ("b", "a", 2)]


@pytest.mark.parametrize(("cell", "cause"), [("#DIV/0!", "#DIV/0!"), ("=1+1", "a formula that was never calculated")])
def test_cells_with_no_value(workbook, cell, cause):
    path = workbook(A=[["k", "v"], ["a", 1], ["b", cell]])
    assert column_of(path, "k") == ["a", "b"]
    with pytest.raises(csnc.ProblemError, match=f"row 3, column 'v', but {cause}"):
        column_of(path, "v")


def test_a_formulas_saved_value(workbook):
    path = workbook(A=[["v"], ["=1-1"]])
    rewrite(path, rb"<v ?/>|<v></v>", b"<v>0</v>")
    with pytest.raises(csnc.ProblemError, match="never calculated"):
        column_of(path, "v")
    rewrite(path, b'fullCalcOnLoad="1"', b"")
    assert column_of(path, "v") == [0]


@pytest.mark.parametrize("damage", [lambda data: data[:-200], lambda data: data[:99] + data[999:], lambda _: b""])
def test_a_damaged_workbook(workbook, damage):
    path = workbook(A=[["v"], [1]])
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(csnc.ProblemError, match="damaged"):
        column_of(path, "v")


def test_a_workbooks_limits(workbook):
    path = workbook(A=[["v"], [1]])
    rewrite(path, b"<sheetData>", b"<sheetData>" + b" " * 300_000)
    with pytest.raises(csnc.ProblemError, match="bytes in a file"):
        column_of(path, "v", factor=0.001)
    rewrite(path, b'<row r="2"><c r="A2"', b'<row r="1000000"><c r="CL1000000"')
    with pytest.raises(csnc.ProblemError, match="90,000,000 cells in a table"):
        column_of(path, "v")


def test_data_frames():
    pandas = pytest.importorskip("pandas")
    scope = Scope(Source("p", ""), Limits())

    def read(frame, names):
        return scope.symbols.decode(read_frame(scope, Span(0, 0), frame, names).values)

    frame = pandas.DataFrame({"Worth": [14, 5], "item": ["tent", "mat"], "kg": [1.125, 0.1 + 0.2]})
    by_name = [("tent", 1.125, 14), ("mat", 0.1 + 0.2, 5)]
    assert read(frame, ["item", "kg", "worth"]) == read(frame.set_index("item"), ["item", "kg", "worth"]) == by_name
    assert read(frame, None) == read(frame, ["a", "b", "c"]) == [(14, "tent", 1.125), (5, "mat", 0.1 + 0.2)]
    typed = pandas.DataFrame({"day": pandas.to_datetime(["2024-10-01"]), "open": [True]})
    assert read(typed, None) == [("2024-10-01", 1)]
    with pytest.raises(Mistake, match="only some of the columns"):
        read(frame, ["item", "mass", "worth"])
    with pytest.raises(Mistake, match="empty cell in row 2, column 'kg'"):
        read(frame.assign(kg=[1, None]), ["item", "kg"])
