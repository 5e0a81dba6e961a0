"""Ending a command in good order."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stopping(stop: threading.Event) -> Iterator[None]:
    """Let Ctrl-C, SIGTERM and SIGHUP set `stop`, so that open events and outputs are finished.

    A second Ctrl-C or SIGTERM ends the command at once.
    """

    def handle(number: int, _frame: object) -> None:
        stop.set()
        if number != signal.SIGHUP:  # a logout sends it twice, from the shell and from the terminal
            signal.signal(number, signal.SIG_DFL)

    hangup = [signal.SIGHUP] * (signal.getsignal(signal.SIGHUP) != signal.SIG_IGN)  # nohup must keep its promise
    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM, *hangup)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
