"""Annealing for a problem that is just a permutation, such as a layout or a tour."""
