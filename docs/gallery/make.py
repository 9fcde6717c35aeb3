"""Regenerates the gallery's images. Run: python docs/gallery/make.py"""

from io import BytesIO
from pathlib import Path

from PIL import Image

import csnc

GALLERY = Path(__file__).parent
PROBLEMS = GALLERY.parent.parent / "problems"
FRONT_FACE = "bias see[A, ful], see[A, fur], see[A, fll], see[A, flr]"
KEN = "bias name[Ken]"


def save(name, problem, view, *statements, solved=False, **options):
    problem = csnc.load(PROBLEMS / f"{problem}.csn", statements=statements)
    figure = csnc.draw(problem, view, problem.solve(seed=0) if solved else None, **options)
    stream = BytesIO()
    figure.savefig(stream, format="png", dpi=min(110, 1200 / figure.get_figwidth()))
    image = Image.open(stream).convert("RGB")
    if view != "surface":  # A palette keeps a file small, but would spoil smooth shading.
        image = image.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    image.save(GALLERY / f"{name}.png", optimize=True)
    print(f"wrote {name}.png")


if __name__ == "__main__":
    save("necker-graph", "necker", "graph")
    save("necker-weights", "necker", "weights")
    save("necker-surface", "necker", "surface")
    save("necker-surface-input", "necker", "surface", FRONT_FACE)
    save("jets-graph", "jets_and_sharks", "graph", KEN, solved=True)
    save("jets-trace", "jets_and_sharks", "trace", KEN)
    save("necker-strip", "necker", "strip")
    save("australia-graph", "australia", "graph")
    save("denoise-graph", "denoise", "graph")
    save("lavoisier-solution", "lavoisier", "solution")
    save("sudoku-focus", "sudoku", "graph", focus="cell[1, 1, 1]")
    save("nurses-solution", "nurses", "solution")
    save("australia-clusters", "australia", "clusters")
