"""HiGHS as a peer, and as a reader of LP and MPS files. It runs as a script, as OR-Tools cannot share a process."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from time import perf_counter

import numpy as np
from scipy.sparse import csc_array


def call(name, *arguments):
    run = subprocess.run([sys.executable, __file__], input=pickle.dumps((name, arguments)), capture_output=True)
    if run.returncode:
        raise RuntimeError(run.stderr.decode())
    return pickle.loads(run.stdout)


def answer(result):
    pickle.dump(result, sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)


def read(highspy, suffix, content):
    """The objective, to be maximised, is `gains` times the values, plus the `products`, plus the `offset`."""
    highs = highspy.Highs()
    highs.silent()
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"problem{suffix}")).write_bytes(content)
        highs.readModel(str(path))
    model = highs.getModel()
    lp, rows, hessian = model.lp_, model.lp_.a_matrix_, model.hessian_
    sign = 1 if lp.sense_ == highspy.ObjSense.kMaximize else -1
    lower = csc_array((hessian.value_, hessian.index_, hessian.start_), (hessian.dim_,) * 2) if hessian.dim_ else None
    terms = [] if lower is None else zip(*(part.tolist() for part in (*lower.tocoo().coords, lower.data)), strict=True)
    return {
        "names": list(lp.col_names_),
        "limits": np.array([lp.col_lower_, lp.col_upper_]),
        "matrix": csc_array((rows.value_, rows.index_, rows.start_), (lp.num_row_, lp.num_col_)).tocsr(),
        "ranges": np.array([lp.row_lower_, lp.row_upper_]),
        "gains": sign * np.array(lp.col_cost_),
        "products": [(i, j, sign * w / (2 if i == j else 1)) for i, j, w in terms if w],
        "offset": sign * lp.offset_,
    }


def solve(highspy, costs, limits, matrix, ranges, seconds, seed):
    """The best values or None, when they were found, how long it all took, and whether that ended in a verdict."""
    highs, found = highspy.Highs(), [None, 0]
    highs.silent()
    for name, value in {"time_limit": float(seconds), "random_seed": seed, "mip_rel_gap": 0.0}.items():
        highs.setOptionValue(name, value)
    sizes, form = (len(costs), matrix.shape[0], matrix.nnz), (int(highspy.MatrixFormat.kRowwise), 1, 0.0)
    rows = matrix.indptr, matrix.indices, matrix.data
    highs.passModel(*sizes, *form, costs, *limits, *ranges, *rows, np.ones(len(costs), np.int32))

    def improved(event):
        if perf_counter() - started <= seconds:
            found[:] = np.rint(event.data_out.mip_solution).astype(int).tolist(), perf_counter() - started

    highs.cbMipImprovingSolution.subscribe(improved)
    overrun = threading.Timer(seconds + 1, lambda: answer((*found, seconds, False)))  # It can ignore its limit.
    started = perf_counter()
    overrun.start()
    highs.run()
    overrun.cancel()
    spent, status, statuses = perf_counter() - started, highs.getModelStatus(), highspy.HighsModelStatus
    if status == statuses.kOptimal and found[0] is None:
        found = np.rint(highs.getSolution().col_value).astype(int).tolist(), spent
    return *found, spent, status in (statuses.kOptimal, statuses.kInfeasible)


if __name__ == "__main__":
    import highspy

    name, arguments = pickle.load(sys.stdin.buffer)
    answer(globals()[name](highspy, *arguments))
