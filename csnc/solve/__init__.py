"""Searching for states: annealing, the classic settling rules, and what they find."""
