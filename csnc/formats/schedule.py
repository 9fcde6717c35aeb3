"""dwave-samplers' options for an annealing schedule."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from csnc.base.arrays import Floats
from csnc.base.diagnostics import ProblemError
from csnc.base.options import whole_number

KINDS = ("linear", "geometric", "custom")
SWEEPS = 1000  # The default in dwave-samplers.


@dataclass(frozen=True)
class Schedule:
    """`sweeps` sweeps, shared among `steps` betas. `betas` has them all if it is custom, or else the two ends."""

    kind: str
    sweeps: int
    steps: int
    betas: Floats | None

    @staticmethod
    def checked(kind: str, beta_range: Any, beta_schedule: Any, sweeps: Any, sweeps_per_beta: Any) -> "Schedule":
        if kind not in KINDS:
            raise ProblemError(f"beta_schedule_type must be one of {', '.join(KINDS)}, not {kind!r}")
        if (kind == "custom") != (beta_schedule is not None):
            raise ProblemError("beta_schedule and beta_schedule_type='custom' go together")
        each = whole_number("num_sweeps_per_beta", sweeps_per_beta, 1, 10**12)
        ends = None if beta_range is None else _betas("beta_range", beta_range)
        if ends is not None and len(ends) != 2:
            raise ProblemError("beta_range is two numbers: the first beta and the last")
        if kind == "custom":
            betas = _betas("beta_schedule", beta_schedule)
            if sweeps not in (None, len(betas) * each) or (ends is not None and (ends != betas[[0, -1]]).any()):
                raise ProblemError("num_sweeps and beta_range must agree with beta_schedule, or be left out")
            return Schedule(kind, len(betas) * each, len(betas), betas)
        sweeps = whole_number("num_sweeps", SWEEPS if sweeps is None else sweeps, 0, 10**12)
        if sweeps % each:
            raise ProblemError("num_sweeps must be a multiple of num_sweeps_per_beta")
        if kind == "geometric" and ends is not None and not ends.all():
            raise ProblemError("a geometric beta_range cannot include 0")
        return Schedule(kind, sweeps, sweeps // each, ends)

    def at(self, positions: Floats, usual: Floats) -> Floats:
        """The beta at each position from 0 to 1. `usual` has the ends to use if none were given."""
        betas = usual if self.betas is None else self.betas
        step = np.minimum((positions * self.steps).astype(np.int64), self.steps - 1)
        share = step / (self.steps - 1) if self.steps > 1 else np.ones(len(step))
        if self.kind == "custom":
            found: Floats = betas[step]
        elif self.kind == "linear":
            found = betas[0] + (betas[1] - betas[0]) * share
        else:
            found = betas[0] * (betas[1] / betas[0]) ** share
        return found


def _betas(name: str, given: Any) -> Floats:
    try:
        betas = np.array(given, np.float64)
    except (TypeError, ValueError):
        betas = np.zeros(0)
    if not (betas.ndim == 1 and len(betas) and (np.isfinite(betas) & (betas >= 0)).all()):
        raise ProblemError(f"{name} must be a list of finite numbers, 0 or more")
    return betas
