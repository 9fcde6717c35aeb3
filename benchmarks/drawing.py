"""How long each view takes on problems of 10,000 hypotheses, and how large their reports are.

Run: python benchmarks/drawing.py. A time covers any search that the view makes, and writing the file. Each view
gets a freshly compiled problem, with the libraries and kernels already loaded.
"""

import random
import tempfile
from pathlib import Path
from time import perf_counter

from compiling import distances

import csnc
from csnc.api.pictures import VIEWS, report
from csnc.views.figures.canvas import save_figure

MODELS = Path(__file__).parent / "models"
SPIN_GLASS = """set Bond = {}
hypothesis up[1..10000]
prefer up[a] xor up[b] by w for (a, b, w) in Bond"""
MAP = """set Line = 1..50
set Colour = {red, green, blue, yellow}
hypothesis paint[Line, Line, Colour]
exactly 1 of paint[r, c, *] for r in Line, c in Line
exclusive paint[r, c, k], paint[r + i, c + j, k]
    for r in 1..49, c in 1..49, (i, j) in {(0, 1), (1, 0), (1, 1)}, k in Colour"""


def tour():
    rows = [(a, b, d) for a, row in enumerate(distances(100), 1) for b, d in enumerate(row, 1) if a != b]
    return csnc.load(MODELS / "tour.csn", {"n": 100, "Distance": rows})


def spin_glass():
    r = random.Random(0)
    return csnc.compile(
        SPIN_GLASS, {"Bond": [(*r.sample(range(1, 10001), 2), r.choice((-1, 1))) for _ in range(30000)]}
    )


def one_liners():
    r = random.Random(0)
    lines = (f"{r.choice(('support', 'inhibit'))} x[{i}], x[{r.randrange(1, i)}]" for i in range(2, 10001))
    return csnc.compile("hypothesis x[1..10000]\n" + "\n".join(lines))


CASES = {
    "100-city tour": tour,
    "Spin glass": spin_glass,
    "Map of 2,500 regions": lambda: csnc.compile(MAP),
    "10,000 statements": one_liners,
}


def make(problem, picture, folder):
    if picture == "report":
        report(problem, folder / "out.html")
    elif picture == "focus":
        save_figure(csnc.draw(problem, focus=problem.hypotheses[problem.network.size // 2]), folder / "out.png")
    else:
        save_figure(csnc.draw(problem, picture), folder / "out.png")


def main():
    pictures = [*VIEWS, "focus", "report"]
    print(f"| Seconds | {' | '.join(pictures)} | Report, MB |\n| --- |{' --: |' * (len(pictures) + 1)}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for picture in pictures:
            make(csnc.compile("hypothesis x[1..40] exactly 1 of x[*]"), picture, folder)
        for title, case in CASES.items():
            cells = []
            for picture in pictures:
                problem, started = case(), perf_counter()
                make(problem, picture, folder)
                cells.append(f"{perf_counter() - started:.1f}")
            print(f"| {title} | {' | '.join(cells)} | {(folder / 'out.html').stat().st_size / 1e6:.2f} |", flush=True)


if __name__ == "__main__":
    main()
