"""A process that solves integer programs for its parent. It is run as a script, and imports none of csnc.

HiGHS cannot be interrupted and may print, so it runs where it can be killed and where nobody hears it.
"""

import os
import pickle
import queue
import signal
import sys
import threading
from typing import Any


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    from scipy.optimize import milp

    programs: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                programs.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # The parent has gone, so stop even in the middle of a solve.

    threading.Thread(target=listen, daemon=True).start()
    answer: object = "ready"
    while True:
        pickle.dump(answer, answers)
        answers.flush()
        result = milp(**programs.get())
        answer = result.status, result.x, result.fun


if __name__ == "__main__":
    serve()
