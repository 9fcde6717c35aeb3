"""The constraint graph, its lowering to weights, and the evaluation of states against its statements."""
