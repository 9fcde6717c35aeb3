"""Proofs, all by whole-number reasoning: enumeration, CP-SAT, and minimal conflicts."""
