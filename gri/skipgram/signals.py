"""Signals that would stop a run, held back until it has saved."""

import os
import signal
import threading
from collections.abc import Iterable
from time import monotonic
from types import FrameType
from typing import Any, Self

# Ctrl-C, a closed terminal, `kill` or `scancel`, and SLURM's two warnings.
_NAMES = "SIGINT", "SIGHUP", "SIGTERM", "SIGUSR1", "SIGUSR2"
SIGNALS = [signal.Signals[name] for name in _NAMES if hasattr(signal, name)]
_ECHO_SECONDS = 1  # `timeout` and some shells deliver one Ctrl-C twice


class HeldSignals:
    """Each signal goes on to its earlier handler, such as submitit's requeueing, on `deliver`."""

    def __init__(self) -> None:
        self.pending: dict[int, float] = {}  # with the time of arrival
        self._earlier: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            handlers = {number: signal.getsignal(number) for number in SIGNALS}
            self._earlier = {n: h for n, h in handlers.items() if h not in (signal.SIG_IGN, None)}
        self.hold()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        for number, handler in self._earlier.items():
            signal.signal(number, handler)
        if kind is None:
            self.deliver(list(self.pending))

    def hold(self) -> None:
        for number in self._earlier:
            signal.signal(number, self._note)

    def deliver(self, numbers: Iterable[int]) -> None:
        """Returns only if every handler lets the run go on."""
        for number in numbers:
            self.pending.pop(number, None)
            handler = self._earlier.get(number)
            if callable(handler):
                handler(number, None)
            elif handler == signal.SIG_DFL:
                raise SystemExit(128 + number)  # unlike the default action, this closes the loggers

    def _note(self, number: int, frame: FrameType | None) -> None:
        first = number not in self.pending
        waited = monotonic() - self.pending.setdefault(number, monotonic())
        if number == signal.SIGINT and first:
            os.write(2, b"\nSaving after this step. Ctrl-C again stops without saving.\n")
        elif number == signal.SIGINT and waited > _ECHO_SECONDS:
            self.deliver([number])
