"""The page of solving results, in which each suite owns one section."""

import re
from math import inf

HEADING = "# Solving: results\n\n[benchmarks.md](benchmarks.md) says which scripts write this page, and how."


def write_section(path, title, lines):
    """Replaces the section with this title, or adds it at the end, and leaves the rest as it is."""
    page = path.read_text() if path.exists() else HEADING
    heading, *parts = re.split(r"^## (.*)\n", page, flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    sections[title] = "\n".join(lines)
    blocks = [heading.strip(), *(f"## {name}\n\n{text.strip()}" for name, text in sections.items())]
    path.write_text("\n\n".join(blocks) + "\n")


class Table:
    """A section that is printed as it grows. A cell that is a number is a speed-up, and is kept in `ratios`."""

    def __init__(self, title, *headings):
        self.title, self.width, self.lines, self.ratios = title, len(headings), [], []
        print(f"\n## {title}\n")
        self.row(*headings)
        self.row("---", *["--:"] * (len(headings) - 1))

    def row(self, *cells):
        if ratios := [cell for cell in cells if not isinstance(cell, str)]:
            self.ratios.append(ratios)
        self.lines.append(f"| {' | '.join(cell if isinstance(cell, str) else _speed_up(cell) for cell in cells)} |")
        print(self.lines[-1], flush=True)

    def write(self, folder):
        write_section(folder / "solving-results.md", self.title, self.lines)


def _speed_up(ratio):
    return "peer missed" if ratio == inf else f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.2g}x"
