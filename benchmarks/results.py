"""The page of solving results, in which each suite owns one section."""

import re

HEADING = "# Solving: results\n\n[benchmarks.md](benchmarks.md) gives the method."


def write_section(path, title, lines):
    """Replaces the section with this title, or adds it at the end, and leaves the rest as it is."""
    page = path.read_text() if path.exists() else HEADING
    heading, *parts = re.split(r"^## (.*)\n", page, flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    sections[title] = "\n".join(lines)
    blocks = [heading.strip(), *(f"## {name}\n\n{text.strip()}" for name, text in sections.items())]
    path.write_text("\n\n".join(blocks) + "\n")
