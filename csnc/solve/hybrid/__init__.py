"""A search in which the annealer, a relaxation, neighbourhoods and CP-SAT share their states and bounds."""
