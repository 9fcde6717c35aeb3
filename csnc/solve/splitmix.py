"""SplitMix64, the kernels' random generator. Its whole state is one number, so each run can have its own."""

from typing import Any

import numpy as np

from csnc.base.jit import inlined


@inlined
def next_bits(seed: Any) -> tuple[Any, Any]:
    """The next seed, and 64 random bits."""
    seed += np.uint64(0x9E3779B97F4A7C15)
    bits = (seed ^ (seed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return seed, bits ^ (bits >> np.uint64(31))
