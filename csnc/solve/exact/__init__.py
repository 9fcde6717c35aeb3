"""Proofs: enumeration, integer programming, and minimal conflicts."""
