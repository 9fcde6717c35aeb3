"""What can be learned from solutions: explanations, landscapes, symmetry and families."""
