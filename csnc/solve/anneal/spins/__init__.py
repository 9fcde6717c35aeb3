"""Annealing for units that no rule touches."""
