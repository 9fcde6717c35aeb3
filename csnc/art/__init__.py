"""Adaptive resonance theory: clustering that needs no problem at all, and families of solutions."""
