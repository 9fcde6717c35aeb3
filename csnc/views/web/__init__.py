"""The page of the report and the explorer, and the notebook displays. Python computes everything; a page shows it."""
