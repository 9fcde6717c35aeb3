"""The views. The graph's stages (sketch, levels, scene) need no matplotlib, and the HTML report shares them."""

VIEWS = ("graph", "weights", "solution", "trace", "strip", "surface", "clusters")
FORMATS = (".png", ".svg", ".pdf")
