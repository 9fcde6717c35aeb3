"""Simulated annealing, with moves and temperatures taken from the problem. docs/methods.md describes it."""
