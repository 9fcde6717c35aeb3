"""From statements to the flat form that solvers take, and on to the weight matrix."""
