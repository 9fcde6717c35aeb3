"""What a problem says: its statements, the constraint graph, and the evaluator."""
