"""Finds the files that ship with the package."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """A wheel holds grammars/ and problems/ inside the package; a checkout holds them beside it."""
    package = Path(__file__).resolve().parent.parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
