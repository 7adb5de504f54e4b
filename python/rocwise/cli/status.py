"""A progress line on a terminal."""

import sys
import threading
import time
from typing import Self

#: A shorter command shows no progress.
_PROGRESS_DELAY_SECONDS = 0.5
_REFRESH_SECONDS = 0.2


class StatusLine:
    """Shows the current step and the elapsed time on stderr, and is erased on exit.

    A thread refreshes it, since steps such as reading a file report no progress themselves.
    """

    def __init__(self, text: str) -> None:
        self._text, self._start, self._width = text, time.monotonic(), 0
        self._is_terminal = sys.stderr.isatty()
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._refresh_until_stopped, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._thread.join()
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)

    def update(self, text: str) -> None:
        self._text = text
        self._draw()

    def show_resampling(self, done: int, total: int) -> None:
        self.update(f"Resampling: {100 * done // total}%")

    def _refresh_until_stopped(self) -> None:
        while self._is_terminal and not self._stopped.wait(_REFRESH_SECONDS):
            self._draw()

    def _draw(self) -> None:
        elapsed = time.monotonic() - self._start
        if self._is_terminal and elapsed >= _PROGRESS_DELAY_SECONDS:
            with self._lock:
                line = f"{self._text} ({elapsed:.0f} s)"
                self._width = max(self._width, len(line))
                print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
