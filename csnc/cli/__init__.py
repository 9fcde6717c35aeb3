"""The `csnc` command: arguments and printing only."""

import logging
import sys
import warnings

from csnc.api import ProblemWarning
from csnc.cli.cluster import cluster
from csnc.cli.commands import BAD_INPUT, INTERRUPTED, app
from csnc.language.diagnostics import ProblemError

app.command()(cluster)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        getattr(stream, "reconfigure", dict)(errors="backslashreplace")
    warnings.simplefilter("ignore", ProblemWarning)  # The commands print them in their own form.
    notices = logging.getLogger("csnc")
    notices.setLevel(logging.INFO)
    notices.handlers[:] = [logging.StreamHandler(sys.stderr)]
    try:
        app(prog_name="csnc")
    except ProblemError as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT)
    except MemoryError:
        print("error: this problem is past the limit of the memory available", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except OSError as error:  # Files report their own, so this is standard output.
        print(f"error: {error.strerror or error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
