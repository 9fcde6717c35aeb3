"""A settling run as CSV: a row for each cycle."""

import csv
from typing import BinaryIO

from csnc.base.output import as_text
from csnc.solve.settle.trace import Trace


def write_trace(stream: BinaryIO, trace: Trace) -> None:
    """Every heading starts with a name, so a spreadsheet takes none for a formula."""
    with as_text(stream) as text:
        writer = csv.writer(text)
        writer.writerow(["cycle", "goodness", *trace.hypotheses])
        for cycle, (goodness, levels) in enumerate(zip(trace.goodness.tolist(), trace.activations, strict=True)):
            writer.writerow([cycle, goodness, *levels.tolist()])
