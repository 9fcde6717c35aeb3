"""What every stage uses: diagnostics, limits, arrays, kernels, and reading and writing files safely."""
