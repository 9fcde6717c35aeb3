"""The `csnc` command: arguments and printing only."""

import gc
import logging
import sys
import warnings

NOT_FOUND, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main() -> None:
    # Importing makes no garbage, and scanning what it makes would be a fifth of a small problem's time.
    gc.disable()
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()


def _run() -> None:
    from csnc import ProblemError, ProblemWarning
    from csnc.cli.commands import app

    gc.freeze()
    gc.enable()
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
    except MemoryError:
        print("error: this problem is past the limit of the memory available", file=sys.stderr)
    except OSError as error:  # Files report their own, so this is standard output.
        print(f"error: {error.strerror or error}", file=sys.stderr)
    sys.exit(BAD_INPUT)
