"""A process that reads one LP or MPS file with HiGHS. It is run as a script, and imports none of csnc.

Here highspy never meets a user's OR-Tools, beside which it cannot be loaded, and a crash harms nobody.
"""

import os
import pickle
import sys
from typing import Any

import highspy
import numpy as np

# By default HiGHS drops factors below 1e-9, refuses those above 1e15, and takes 1e20 for infinity.
OPTIONS = {"small_matrix_value": 1e-12, "large_matrix_value": np.inf, "infinite_cost": np.inf, "infinite_bound": np.inf}


def read(path: str) -> dict[str, Any]:
    highs: Any = highspy.Highs()
    log: list[str] = []
    for name, value in OPTIONS.items():
        highs.setOptionValue(name, value)
    highs.cbLogging.subscribe(lambda event: log.append(event.message))
    if highs.readModel(path) == highspy.HighsStatus.kError:
        return {"log": [*log, "ERROR: the file cannot be read"]}
    highs.ensureRowwise()
    model = highs.getModel()
    lp, hessian = model.lp_, model.hessian_
    floats = {
        "costs": lp.col_cost_,
        "low": lp.col_lower_,
        "high": lp.col_upper_,
        "row_low": lp.row_lower_,
        "row_high": lp.row_upper_,
        "factors": lp.a_matrix_.value_,
        "hessian": hessian.value_,
        "offset": [lp.offset_],
    }
    whole = {
        "kinds": list(map(int, lp.integrality_)) or [0] * lp.num_col_,
        "starts": lp.a_matrix_.start_,
        "variables": lp.a_matrix_.index_,
        "hessian_starts": hessian.start_,
        "hessian_rows": hessian.index_,
    }
    return (
        {"log": log, "names": lp.col_names_, "rows": lp.row_names_, "maximises": int(lp.sense_) < 0}
        | {key: np.fromiter(values, np.float64, len(values)) for key, values in floats.items()}
        | {key: np.fromiter(values, np.int32, len(values)) for key, values in whole.items()}
    )


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        pickle.dump(read(sys.argv[1]), replies)
    os._exit(0)  # Tidying up would take a tenth of the time.
