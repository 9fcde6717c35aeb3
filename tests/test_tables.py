"""Tables as people save them give the clean file's result, or a message that names the cause."""

import pytest

import csnc

CLEAN = [("Ann", "Bo, Jr", 1.5), ("Cy", "007", 1200)]


@pytest.fixture
def read(tmp_path):
    def read(content, call='csv("t.csv", "from", "to", "km")', more=""):
        (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        (tmp_path / "p.csn").write_text(f"set T = {call} hypothesis x[T]\n{more}")
        return csnc.load(tmp_path / "p.csn").network.families[0].axes[0].labels

    return read


@pytest.mark.parametrize(
    "content",
    [
        'from,to,km\nAnn,"Bo, Jr",1.5\nCy,007,1200\n',
        '\ufefffrom,to,km\r\nAnn,"Bo, Jr",1.5\r\nCy,007,1200',
        'from,to,km\rAnn,"Bo, Jr",1.5\rCy,007,1200\r',
        "from;to;km\nAnn;Bo, Jr;1,5\nCy;007;1200\n",
        "sep=;\nfrom;to;km\nAnn;Bo, Jr;1,5\nCy;007;1.200\n",
        "from\tto\tkm\nAnn\tBo, Jr\t1.5\nCy\t007\t1,200\n",
        'Roads, 2026\n\n KM , From ,note,TO\n\n1.5 , Ann ,, "Bo, Jr" \n,,,\n1200,Cy,"two\nlines",007,,\n\n',
    ],
)
def test_the_same_table_saved_in_different_ways(read, content):
    assert read(content) == CLEAN


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("from,to,km\na,,1\n", "empty cell in row 2, column 'to'"),
        ("from,to,km\n\na,b\n", "empty cell in row 3, column 'km'"),
        ("from,to,kms\na,b,1\n", "did you mean 'kms'"),
        ("from,to,km,KM\na,b,1,2\n", "more than one column"),
        ("from,to,km\na,b,1,5\n", "4 cells in row 2"),
        ('from,to,km\na,b,"1\nc,d,2\n', "never closed"),
        ('from,to,km\na,b,"1,250"\n', "ambiguous in row 2"),
        ("from;to;km\na;b;1,5\nc;d;2.5\n", "decimal comma"),
        ("from,to,km\na,b,1\nc,d,2\nTotal,all,3\n", "totals, in row 4"),
        ("from,to,km\ncaf\u00e9,b,1\n".encode("latin-1"), r"t\.csv:2:4: the file is not UTF-8(.|\n)*save it as UTF-8"),
        ("from,to,km\n".encode("utf-16-le"), "save it as UTF-8"),
        ('from,to,km\n"Big Al,b,1\nc,d,2\n"Cy",e,3\n', "quote in row 2"),
        ("from;to;km\na;b;1.250\nc;d;-\ne;f;980\n", "ambiguous in row 2"),
        ('from,to,km\n"1,2",b,1.250\n', "ambiguous in row 2"),
        ("", "is empty"),
    ],
)
def test_unreadable_tables(read, content, cause):
    with pytest.raises(csnc.ProblemError, match=cause):
        read(content)


def test_one_column_gives_plain_values_and_long_identifiers_stay_apart(read):
    rows = read("ID\nid,n\n9007199254740993,1\n9007199254740992,2\nnan,3\n", 'csv("t.csv", "id")')
    assert rows == [("9007199254740993",), (9007199254740992,), ("nan",)]


def test_columns_that_are_not_named_still_show_the_decimal_mark(read):
    assert read("from\tto\tkm\tkg\na\tb\t1.250\t2,5\n") == [("a", "b", 1250)]


def test_identical_rows_count_once_with_a_warning(read):
    with pytest.warns(csnc.ProblemWarning, match="row 4 repeats 2"):
        assert len(read("from,to,km\na,b,1\nc,d,2\na,b,1\n")) == 2


@pytest.mark.parametrize(
    "use",
    [
        "bias x[t] by km for t in T, (_, _, km) in {t}",
        "at most 1 of {2 * km * x[a, b, km] for (a, b, km) in T}",
        "bias x[a, b, km] by max(km, 0) for (a, b, km) in T",
        "param total = sum(km for (_, _, km) in {t for t in T})",
    ],
)
def test_merged_rows_may_not_feed_a_weight_a_factor_or_a_sum(read, use):
    content = "from,to,km,day\na,b,1,Mon\na,b,1,Tue\n"
    assert read(content, more="bias x[a, b, km] by 2 for (a, b, km) in T where km > 0") == [("a", "b", 1)]
    with pytest.raises(csnc.ProblemError, match=r"rows 2 and 3(.|\n)*tells the rows apart"):
        read(content, more=use)


@pytest.mark.parametrize(
    "content", [",a,b,c\na,,1.5,2\nb,3,,\n", "Distances, in km\nSource: ours, 2026\nkm;a;b;c;\na;;1,5;2;\n;;;;\nb;3\n"]
)
def test_matrix(read, content):
    assert read(content, 'matrix("t.csv")') == [("a", "b", 1.5), ("a", "c", 2), ("b", "a", 3)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (",a,b\na,1,2,5\nb,3,4\n", "4 cells in row 2"),
        (",Total,a,b\na,1,0,1\nb,2,2,0\n", "column of totals"),
        (",a,a\nb,1,2\n", "column labelled 'a'"),
        (",a\n,1\n", "no label"),
        ("Roads,km,2026\nfrom,a,b\na,0,1\nb,2,0\n", "second row of labels"),
        (",a,b,Total\na,0,1,1\nb,2,0,2\n", "column of totals"),
    ],
)
def test_unreadable_matrices(read, content, cause):
    with pytest.raises(csnc.ProblemError, match=cause):
        read(content, 'matrix("t.csv")')
