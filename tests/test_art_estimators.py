import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy.sparse import coo_array

from csnc import ART1, ART2, ProblemError

pytestmark = pytest.mark.parametrize("model", [ART1, ART2])
ROWS = [[1, 1, 0, 0], [0, 0, 1, 1], [1, 1, 0, 0]]


def test_any_kind_of_table(model):
    arrays = [np.array(ROWS, kind) for kind in (bool, np.uint8, np.float32, object)]
    for table in [*arrays, np.asfortranarray(ROWS), coo_array(ROWS)]:
        assert model().fit_predict(table).tolist() == [0, 1, 0]


def test_options_fitting_and_pickling(model):
    art = model().set_params(max_epochs=3)
    assert repr(art) == f"{model.__name__}(max_epochs=3)"
    assert not hasattr(art, "top_down_")
    with pytest.raises(ProblemError, match="not fitted"):
        art.predict(ROWS)
    with pytest.raises(ProblemError, match="did you mean 'vigilance'"):
        art.set_params(vigilence=1)
    copy = pickle.loads(pickle.dumps(art.fit(ROWS)))
    with pytest.raises(ProblemError, match="expecting 4 features"):
        copy.partial_fit([[1, 0]])
    with pytest.raises(ProblemError):
        copy.fit([[-1]])
    assert copy.predict(ROWS).tolist() == [0, 1, 0]


def test_in_a_pipeline(model):
    pytest.importorskip("sklearn")
    from sklearn.base import clone, is_clusterer
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import OneHotEncoder

    words, kinds = [["red", "round"], ["green", "long"], ["red", "long"]] * 4, [0, 1, 2] * 4
    pipeline = Pipeline([("code", OneHotEncoder()), ("art", model(0.99))])
    assert is_clusterer(pipeline)
    assert clone(pipeline).fit_predict(words).tolist() == kinds
    search = GridSearchCV(pipeline, {"art__vigilance": [0.1, 0.99]}, scoring="adjusted_rand_score", cv=2)
    assert search.fit(words, kinds).predict(words).tolist() == kinds


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_weights_mapped_from_a_file_are_used_and_left_alone(model, mode, tmp_path):
    joblib = pytest.importorskip("joblib")
    path, art = tmp_path / "model", model().fit(ROWS)
    joblib.dump(art, path)
    saved = path.read_bytes()
    assert joblib.load(path, mmap_mode=mode).predict(ROWS).tolist() == [0, 1, 0]
    more = [[1, 0, 0, 0], [0, 1, 1, 0]]
    loaded = joblib.load(path, mmap_mode=mode).partial_fit(more)
    assert loaded.top_down_.tolist() == art.partial_fit(more).top_down_.tolist()
    assert path.read_bytes() == saved


def test_not_fitted_is_scikit_learns_error_too_and_pickles(model):
    exceptions = pytest.importorskip("sklearn.exceptions")
    with pytest.raises(exceptions.NotFittedError) as caught:
        model().predict(ROWS)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy)) == (caught.type, str(caught.value))


def test_not_fitted_needs_no_scikit_learn(model):
    code = f"import csnc, sys; sys.modules['sklearn'] = None; print(hasattr(csnc.{model.__name__}(), 'top_down_'))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("rows", [[], np.zeros((0, 3)), np.zeros((3, 0))])
def test_an_empty_fit_is_refused(model, rows):
    with pytest.raises(ProblemError, match="a minimum of 1 is required"):
        model().fit(rows)


def test_feature_names_are_those_of_the_last_fit_if_all_are_strings(model):
    pandas = pytest.importorskip("pandas")
    art = model().fit(pandas.DataFrame(ROWS, columns=list("abcd"))).partial_fit(ROWS)
    assert (art.feature_names_in_.tolist(), art.feature_names_in_.dtype) == (list("abcd"), object)
    with pytest.raises(ProblemError, match="names"):
        art.predict(pandas.DataFrame(ROWS, columns=list("dcba")))
    for unnamed in (ROWS, pandas.DataFrame(ROWS)):
        assert not hasattr(art.fit(unnamed), "feature_names_in_")


def test_nothing_heavy_is_imported(model):
    code = f"import csnc, sys; csnc.{model.__name__}(); print({{'numba', 'scipy', 'sklearn'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
