import io
import json
import re
from pathlib import Path

import numpy as np
import pytest

import csnc

PETS = """name,furry,flies,home
cat,yes,no,house
dog,yes,no,house
owl,no,yes,tree
crow,no,yes,tree
"""
FOUR = "1,1,0,0\n0,0,0,1\n1,0,0,0\n0,0,1,1\n"


@pytest.fixture
def run(csnc_command):
    def run(text, *options):
        Path("t.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return csnc_command("cluster", "t.csv", *options)

    return run


@pytest.fixture
def clustered(run):
    return lambda text, *options: json.loads(run(text, "--json", *options).out)


@pytest.mark.parametrize("top", ["", "a,b,c,d\n", "y,n,t,f\n", "0,1,2,3\n"])
def test_the_four_vectors_with_and_without_a_header(clustered, top):
    data = clustered(top + FOUR, "--vigilance", 0.7, "--max-epochs", 1)
    assert (data["method"], data["labels"], data["header"]) == ("ART1", [0, 1, 0, 2], bool(top))


@pytest.mark.parametrize(
    "text",
    [
        PETS,
        "\ufeff" + PETS.replace("\n", "\r\n"),
        "My pets\n\n" + PETS.replace(",", ";"),
        "My pets,,,\n,,,\n" + PETS.replace("owl", ",,,\nowl"),
        PETS.replace(",", " \t ").replace("yes", "TRUE").replace("no", "False"),
        PETS.replace("yes", "1.0").replace("no", "0").replace("\n", ",,\n"),
        PETS.replace("yes", "Y").replace("no", "n"),
    ],
)
def test_a_table_as_people_save_it(clustered, text):
    data = clustered(text)
    assert data["labels"] == [0, 0, 1, 1]
    assert [each["prototype"] for each in data["clusters"]] == [["furry", "home = house"], ["flies", "home = tree"]]


def test_columns_by_name_or_number(clustered):
    data = clustered(PETS, "--ignore", "FURRY,3", "--categorical", "name", "--vigilance", 1)
    assert data["columns"] == [{"name": "name", "kind": "category"}, {"name": "home", "kind": "category"}]
    assert data["labels"] == [0, 1, 2, 3]
    assert len(clustered("1,0\n0,1\n1,1\n0,0\n", "--header")["labels"]) == 3
    assert clustered(PETS.partition("\n")[2])["labels"] == [0, 0, 1, 1]


def test_numbers_go_to_art2_whatever_their_scale_or_decimal_mark(clustered):
    random = np.random.default_rng(0)
    kinds = np.arange(60) % 3
    values = (np.array([[1, 1], [5, 5], [9, 1]])[kinds] + random.normal(0, 0.3, (60, 2))) * [-1, 1000]
    text = "id;depth;mass\n" + "".join(f"{i};{x:.2f};{y:.1f}\n" for i, (x, y) in enumerate(values, 1))
    data = clustered(text.replace(".", ","))
    assert (data["method"], data["labels"]) == ("ART2", kinds.tolist())
    assert data["clusters"][1]["means"]["mass"] == pytest.approx(values[1::3, 1].mean(), abs=0.1)


def test_unknown_cells_are_counted_and_are_not_zeros(run, clustered):
    text = "size,hot\n10,yes\n,yes\n12,?\n50,no\n52,no\n"
    assert "Empty or unknown: 2 cells" in run(text).out
    assert clustered(text, "--vigilance", 0.8, "--max-clusters", 1, "--when-full", "lower")["clusters"][0]["means"] == {
        "size": 31
    }


def test_doubtful_cells_get_warnings(run):
    result = run(PETS + "wren,no,yes,Tree\nfrom a survey,,,\n")
    assert result.code == 0
    assert "t.csv:6:4: warning: 'Tree' and 'tree' in 'home' count as different categories" in result.err
    assert "nothing is known of row 7" in result.err


def test_labels_as_csv_and_names_stay_text(run):
    out = run(PETS.replace("cat", "=1+1").replace("dog", "\x1b[2J"), "-o", "labels.csv").out
    assert "\x1b" not in out
    assert Path("labels.csv").read_text().splitlines()[:2] == ["row,name,cluster", "2,'=1+1,0"]


def test_outliers_a_trace_and_standard_input(csnc_command, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(FOUR.encode())))
    out = csnc_command("cluster", "-", "--vigilance", 0.7, "--max-clusters", 3, "--trace").out
    assert "try 1: match 0.5 < 0.7, reset" in out
    assert "1 outlier:  1" in out


def noisy_rows(count):
    random = np.random.default_rng(0)
    return (random.random((3, 50)) < 0.4)[np.arange(count) % 3] ^ (random.random((count, 50)) < 0.08)


def renumbered(labels):
    """As the command numbers clusters: without those that lost all their rows."""
    used = sorted(set(labels) - {-1})
    return [used.index(label) if label >= 0 else -1 for label in labels]


def as_csv(rows):
    return "".join(",".join(f"{cell:g}" for cell in row) + "\n" for row in rows.astype(float))


@pytest.mark.parametrize("graded", [False, True])
@pytest.mark.parametrize(
    "options", [[], ["--complement"], ["--seed", 3], ["--max-epochs", 1], ["--max-clusters", 2, "--when-full", "lower"]]
)
def test_the_printed_vigilance_repeats_the_clusters(run, clustered, graded, options):
    text = as_csv(noisy_rows(90)[:, :8] + np.random.default_rng(1).random((90, 8)) if graded else noisy_rows(90))
    printed = re.search(r"at vigilance ([\d.]+)", run(text, *options).out)[1]
    first = clustered(text, *options)
    assert clustered(text, *options, "--vigilance", printed) == first
    learned = getattr(csnc, first["method"])(**first["options"]).fit_predict(
        csnc.cluster_table("t.csv", 1, complement="--complement" in options).inputs
    )
    assert renumbered(learned) == first["labels"]


def test_a_vigilance_is_printed_in_full_and_as_it_started(run):
    assert "at vigilance 0.6666666666666666\n" in run(FOUR, "--vigilance", 2 / 3).out
    out = run(FOUR, "--vigilance", 0.7, "--max-clusters", 3, "--when-full", "lower").out
    assert "at vigilance 0.7," in out
    assert "the vigilance fell to 0.5" in out


def test_slow_learning_is_stated_traced_and_can_be_refused(run, clustered):
    rows = noisy_rows(90)
    text, slow = as_csv(rows), clustered(as_csv(rows))
    assert slow["labels"] == [0, 1, 2] * 30
    assert "learning_time=0.05" in run(text).out
    assert clustered(text, "--trace") == slow
    fast = clustered(text, "--vigilance", slow["vigilance"], "--learning", "fast")
    learned = csnc.ART1(slow["vigilance"]).fit_predict(rows)
    assert fast["labels"] == renumbered(learned) != slow["labels"]


def test_any_vigilance_but_the_chosen_one_learns_fast_unless_asked(clustered):
    text = as_csv(noisy_rows(90))
    other = round(clustered(text)["vigilance"] - 0.02, 2)
    assert clustered(text, "--vigilance", other)["options"] == {"vigilance": other}
    assert clustered(text, "--vigilance", other, "--learning", "slow")["labels"] == [0, 1, 2] * 30


def test_a_table_small_enough_to_work_by_hand_learns_fast(clustered):
    assert "learning_time" not in clustered(as_csv(noisy_rows(29)))["options"]


@pytest.mark.parametrize(("text", "labels"), [("a,b\n", []), ("a,b\n1,0\n", [0]), ("0,0\n1,0\n0,0\n", [0, 1, 0])])
def test_small_tables(run, clustered, text, labels):
    assert run(text).code == 0
    assert clustered(text)["labels"] == labels


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (PETS.replace("dog,yes", "dog,maybe"), [], "t.csv:3:2: error: 'maybe' in row 3, column 'furry'"),
        ("a,b\n1,0\n0,2\n1,1\n", [], "t.csv:3:2: error: '2' in row 3, column 'b', is not 0, 1"),
        ("a,b\n1.5,0\nlots,1\n2.5,1\n", [], "t.csv:3:1: error: 'lots' in row 3, column 'a', is not a number"),
        ("a,b\n5 kg,0\n7 kg,1\n9 kg,1\n", [], "'5 kg' in row 2, column 'a', is a number with a unit"),
        (PETS + "eel,no,no,sea,deep\n", [], "has 5 cells in row 6"),
        (FOUR + "1,0\n", [], "has 2 cells in row 5, but its top row has 4"),
        (FOUR + "1,0,0,0,1\n", [], "has 5 cells in row 5, but its top row, row 1, has 4"),
        (PETS + PETS, [], "repeats its header in row 6"),
        (PETS.replace("flies", "furry"), [], "more than one column named 'furry'"),
        ("a,b\n1.5,0\n<0.1,1\n2.5,1\n<0.2,0\n", [], "'<0.1' in row 3, column 'a'"),
        (PETS, ["--ignore", "flys"], "did you mean 'flies'?"),
        (PETS, ["--ignore", "2,3,4"], "no column to cluster"),
        (PETS, ["--numeric", "home"], "'house' in row 2"),
        (PETS, ["--vigilance", "2"], "at most 1"),
        (PETS, ["--when-full", "grow"], "outlier, add, lower"),
        (PETS, ["--learning", "quick"], "auto, fast, slow"),
        ("a\n1.5\n7\n2.5\n", ["--learning", "slow"], "a choice for ART1"),
        (PETS, ["-o", "t.csv"], "would replace the table"),
        (PETS.encode("utf-16"), [], "UTF-8"),
        ("\n", [], "is empty"),
    ],
)
def test_bad_tables_and_options(run, text, options, message):
    result = run(text, *options)
    assert (result.code, result.out) == (2, "")
    assert message in result.err
