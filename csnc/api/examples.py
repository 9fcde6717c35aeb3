"""The worked problems that come with the package."""

import re
from os import PathLike
from pathlib import Path

from csnc.base.diagnostics import ProblemError, suggestion
from csnc.base.output import Inputs, whole_file
from csnc.base.resources import shipped


def examples() -> dict[str, str]:
    """Each shipped problem's name, and the line that says what it models."""
    paths = sorted(shipped("problems").glob("*.csn"))
    return {path.stem: path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ") for path in paths}


def copy_example(name: str, folder: str | PathLike[str] = ".") -> list[Path]:
    """Copies a problem and then its data, and gives their paths. It never replaces a file that differs."""
    name = name.removesuffix(".csn")
    if name not in (known := examples()):
        raise ProblemError(f"there is no example '{name}'", None, suggestion(name, known) or f"try {', '.join(known)}")
    problem = shipped("problems") / f"{name}.csn"
    tables = dict.fromkeys(re.findall(r'"([\w-]+\.(?:csv|xlsx))"', problem.read_text(encoding="utf-8")))
    copies = {Path(folder, file): problem.with_name(file).read_bytes() for file in (problem.name, *tables)}
    for path, content in copies.items():
        if path.exists() and not (path.is_file() and path.read_bytes() == content):
            raise ProblemError(
                "a different file has this name, so nothing was copied",
                str(path),
                "move it, or copy elsewhere",
            )
    for path, content in copies.items():
        if not path.exists():
            with whole_file(path, Inputs()) as stream:
                stream.write(content)
    return list(copies)
