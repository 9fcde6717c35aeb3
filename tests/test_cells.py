"""What a table's cells mean in a problem: numerals, money, times, dates and lists."""

import pandas as pd
import pytest

import csnc


@pytest.fixture
def load(tmp_path):
    def load(text, params=None, **tables):
        for name, rows in tables.items():
            (tmp_path / f"{name}.csv").write_text(rows.replace(" / ", "\n"), encoding="utf-8")
        (tmp_path / "p.csn").write_text(text, encoding="utf-8")
        return csnc.load(tmp_path / "p.csn", params)

    return load


@pytest.fixture
def picked(load):
    """The cells of one column for which a condition holds."""

    def picked(cells, condition):
        rows = " / ".join(f'{place},"{cell}"' for place, cell in enumerate(cells))
        text = f'set T = csv("t.csv", "n", "c") hypothesis x[{{n for (n, c) in T where {condition}}}]'
        return [cells[int(name[2:-1])] for name in load(text, t=f"n,c / {rows}").hypotheses]

    return picked


@pytest.mark.parametrize(
    "times",
    [
        ("9:00", "11:00", "10:00", "12:00"),
        ("9am", "11:00 AM", "10h00", "12pm"),
        ("2024-1-9", "Jan 11, 2024", "10 Jan 2024", "12.1.2024 8:00"),
    ],
)
def test_talks_that_overlap(load, times):
    text = """set T = csv("t.csv", "talk", "start", "end") hypothesis go[{a for (a, _, _) in T}] bias go[*]
    exclusive go[a], go[b] for (a, s, e) in T, (b, t, f) in T where a < b and s < f and t < e"""
    table = 'talk,start,end / A,"{}","{}" / B,"{}","{}" / C,"{}","{}"'.format(*times, times[0], times[0])
    table += " / D,25.1.2024,25.1.2024" if "2024" in times[0] else ""
    best = load(text, t=table).solve().best
    assert len({"go[A]", "go[B]"} & set(best.active)) == 1


@pytest.mark.parametrize(
    ("cells", "condition", "expected"),
    [
        (["12/25/2023", "11/2/2024"], 'c > "10/1/2024"', ["11/2/2024"]),
        (["25/12/2023", "11/2/2024", "3/1/2024"], 'c > "10/1/2024"', ["11/2/2024"]),
        (["1/2/2023", "1/2/2025"], 'c > "2024-06-30"', ["1/2/2025"]),
        (["25/12/2023", "1/2/2024"], 'c in {"2024-02-01"} and days(c) - days("2024-01-31") == 1', ["1/2/2024"]),
        (["9:00", "09:00:00", "9:30"], 'c == "09:00"', ["9:00", "09:00:00"]),
        (["9:00", "1:30 pm"], "minutes(c) == 810", ["1:30 pm"]),
        (["9:00", "10:00"], "c == max(t for (_, t) in T)", ["10:00"]),
        (["$1,200", "$850", "$900"], "c < 900", ["$850"]),
        (["Mon 9:00", "Mon 11:00"], 'c < "Mon 10:00"', ["Mon 9:00"]),
        (["9:00-10:00", "11:00-12:00"], 'c < "10:00-11:00"', ["9:00-10:00"]),
        (["January 2025", "April 2025"], 'c < "Feb 2025"', ["January 2025"]),
        (["2025-01-09T10:00+02:00", "2025-01-09T08:00-02:00"], 'c < "2025-01-09T09:00Z"', ["2025-01-09T10:00+02:00"]),
        (["USD 900", "USD 1,200.50"], "c < 1000", ["USD 900"]),
        (["900 kr", "1200 kr"], "c < 1000", ["900 kr"]),
        (["2", "2.0", "3"], "c == min(t for (_, t) in T)", ["2", "2.0"]),
        (["$5", "$5.00", "$6"], "size({m for (m, t) in T where t == c}) == 2", ["$5", "$5.00"]),
        (["9%", "12.5%"], "c * 100 == 9", ["9%"]),
        (["08", "09", "10", "11"], "c in 8..10", ["08", "09", "10"]),
        (["007", "7", "12"], "c == 7", ["007", "7"]),
        (["007", "7", "12"], 'c == "007"', ["007"]),
        (["1.1", "1.10", "1.2"], "c == 1.1 and c + 1 == 2.1", ["1.1", "1.10"]),
        (["1.1", "1.10", "1.2"], 'c == "1.1"', ["1.1"]),
        (["2E1", "A1", "B2"], "c == 20", ["2E1"]),
        (["007", "A1", "B2"], 'c < "B"', ["007", "A1"]),
        (["9007199254740993", "9007199254740992"], "c % 2 == 1", ["9007199254740993"]),
        (["Mon; Tue", "Wed", "Tue"], '"Tue" in split(c, ";")', ["Mon; Tue", "Tue"]),
        (["1;2", "3"], '3 in split(c, ";") or 2 in split(c, ";")', ["1;2", "3"]),
        (["Smith, Jo", "Smith"], 'c == "Smith"', ["Smith"]),
        (["Mon;Tue", "Mon"], 'c == "Mon" or c == "Mon;Tue"', ["Mon;Tue", "Mon"]),
    ],
)
def test_cells_compare_by_what_they_mean(picked, cells, condition, expected):
    assert picked(cells, condition) == expected


@pytest.mark.parametrize(
    ("cells", "condition", "cause"),
    [
        (["1/2/2024", "3/4/2024"], 'c < "2024-01-15"', "ambiguous"),
        (["1/2/2024", "2/1/2024"], "c == min(t for (_, t) in T)", "ambiguous"),
        (["1/2/2024"], 'c == "2024-01-02"', "ambiguous"),
        (["1/2/2024"], 'c in {"2024-02-01", "2024-05-05"}', "ambiguous"),
        (["Mon;Tue", "Wed"], 'c == "Mon"', "matches nothing here, and looks like a list"),
        (["Mon, Tue", "Wed"], "c in {Mon, Tue}", "looks like a list"),
        (["$900", "$5", "$7", "n/a"], 'c < "m"', "number against a symbol"),
    ],
)
def test_what_cannot_be_compared_says_why(picked, cells, condition, cause):
    with pytest.raises(csnc.ProblemError, match=cause):
        picked(cells, condition)


@pytest.mark.parametrize("test", ["(n, e) in T where d == e", "(n, d) in T", "n in {Al} where (n, d) in T"])
def test_a_list_is_noticed_in_any_join(load, test):
    text = f'set T = csv("t.csv", "name", "days") set Day = {{Mon, Tue}} hypothesis x[{{(n, d) for d in Day, {test}}}]'
    with pytest.raises(csnc.ProblemError, match="looks like a list"):
        load(text, t="name,days / Al,Mon;Tue")


@pytest.mark.parametrize("ids", [("1.1", "1.10"), ("1000", "1E3"), ("A1", "2E1"), ("7", "007"), ("2.50", "3")])
def test_ids_stay_as_typed_and_can_be_typed_back(load, tmp_path, ids):
    text = """set Task = csv("t.csv", "id") set Need = csv("u.csv", "task", "worth") hypothesis x[Task]
    bias x[t] by w for (t, w) in Need
    bias x[t] by 10 * w for t in Task, (t, w) in Need"""
    problem = load(text, t="id,n / {},a / {},b".format(*ids), u=f"task,worth / {ids[1]},2")
    assert [name[2:-1].strip('"') for name in problem.hypotheses] == list(ids)
    assert problem.biases.tolist() == [0, 22] and ids[1] in str(problem.solve())
    added = [f"bias {name} by {100 * place}" for place, name in enumerate(problem.hypotheses, 1)]
    assert csnc.load(tmp_path / "p.csn", statements=added).biases.tolist() == [100, 222]
    problem.save(tmp_path / "p.npz")
    assert csnc.load(tmp_path / "p.npz").hypotheses == problem.hypotheses


def test_a_padded_number_indexes_a_range_and_is_indexed_by_one(load):
    text = 'set H = csv("t.csv", "h") hypothesis x[8..10], y[H] bias x[h] for h in H bias y[h] by 2 for h in 8..9'
    problem = load(text, t="h / 08 / 09 / 10")
    assert problem.biases.tolist() == [1, 1, 1, 2, 2, 0] and problem.hypotheses[3] == 'y["08"]'


def test_an_amount_prints_as_typed_and_is_a_number_to_programs(load):
    text = 'set T = csv("t.csv", "item", "kg") hypothesis a require a require not a for (i, kg) in T'
    result = load(text, t="item,kg / rope,2.50").solve()
    assert "kg = 2.50" in str(result) and result.to_dict()["conflict"][1]["bindings"] == {"i": "rope", "kg": 2.5}


def test_a_symbol_that_a_param_hides_is_printed_in_quotes(tmp_path):
    problem = csnc.compile('param H = 2 hypothesis x[{"H", 1, 2}]')
    assert problem.hypotheses == ['x["H"]', "x[1]", "x[2]"]
    problem.save(tmp_path / "p.npz")
    assert csnc.load(tmp_path / "p.npz").hypotheses == problem.hypotheses


def test_orders_that_count_once_are_pointed_out(load):
    orders = "id,from,to / 1,a,b / 2,a,b / 3,a,b / 4,b,c / 5,a,c"
    text = 'set O = csv("t.csv", {}"from", "to") hypothesis s[{{a, b, c}}] prefer s[u] xor s[v] for ({}u, v) in O'
    with pytest.warns(csnc.ProblemWarning, match=r"count once(.|\n)*to count each row"):
        load(text.format("", ""), t=orders)
    assert load(text.format('"id", ', "_, "), t=orders).solve().best.goodness == 4


def test_a_data_frame_is_read_by_name(load):
    frame = pd.DataFrame({"worth": [5, 7], "item": ["a", "b"], "kg": [1.5, 2]})
    problem = load('set T = csv("absent.csv", "item", "kg", "worth") hypothesis x[T]', {"T": frame})
    assert problem.hypotheses == ["x[a,1.5,5]", "x[b,2,7]"]


def test_a_workbooks_sheet_can_be_named(load, tmp_path):
    with pd.ExcelWriter(tmp_path / "w.xlsx") as book:
        for name in ("Staff", "Old"):
            pd.DataFrame({"id": [name], "hours": [8]}).to_excel(book, sheet_name=name, index=False)
    assert load('hypothesis x[csv("w.xlsx", "id", "hours", sheet = "Old")]').hypotheses == ["x[Old,8]"]


def test_a_comparison_that_turns_on_spelling_says_so(load):
    text = (
        'set T = csv("t.csv", "n", "c") hypothesis x[{(m, n) for (m, c) in T, (n, d) in T where m < n and c %s == d}]'
    )
    with pytest.warns(csnc.ProblemWarning, match="spells one number in two ways"):
        assert not load(text % "", t="n,c / a,2 / b,2.0").hypotheses
    as_numbers = load(text % "+ 0", t="n,c / a,2 / b,2.0")
    assert as_numbers.hypotheses == ["x[a,b]"] and not as_numbers.warnings
