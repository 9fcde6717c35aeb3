"""The HTML report. Python computes everything, and the page's script only displays it."""
