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


def test_nothing_heavy_is_imported(model):
    code = f"import csnc, sys; csnc.{model.__name__}(); print({{'numba', 'scipy', 'sklearn'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
