"""The seconds that the solvers' work usually takes on one core. A search with no time limit goes by these, and never
by the clock, so that it can be repeated. They were fitted to the benchmark's instances, and may be out threefold."""

from csnc.solve.exact.highs import Method
from csnc.solve.exact.program import IntegerProgram


def size(program: IntegerProgram) -> int:
    return program.rows.matrix.nnz + program.size + len(program.rows) + sum(len(group) ** 2 for group in program.apart)


def cutting(program: IntegerProgram) -> float:
    """Choosing a part of it."""
    return 0.001 + 5e-8 * size(program)


def loading(program: IntegerProgram) -> float:
    """Sending it to a solver, and the presolve."""
    return 0.003 + 1e-6 * size(program)


def iteration(program: IntegerProgram, method: Method) -> float:
    return {"simplex": 1.5e-9, "ipm": 1.5e-7, "pdlp": 1.5e-9}[method] * (size(program) + 10_000)


def deterministic_time(program: IntegerProgram, relaxation: int) -> float:
    """One unit of CP-SAT's."""
    return 3.5 if program.apart else 1.1 if relaxation else 0.7
