"""Tabu search over the order of tasks that may not overlap, where the aim is to finish early."""
