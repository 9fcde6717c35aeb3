"""The HTML report and the notebook displays. Python computes everything, and a page only shows it."""
