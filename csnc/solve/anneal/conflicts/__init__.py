"""Tabu search for a problem whose only rules are pairs that conflict, such as a colouring."""
