"""One progress count across all bootstraps of a report."""

from rocwise._data import Resampling
from rocwise._types import Progress


class ProgressTracker:
    """Gives each of `task_count` tasks an equal part of the total, and never counts backward."""

    def __init__(self, resampling: Resampling, task_count: int) -> None:
        self._task_size = resampling.n_resamples
        self._total = task_count * self._task_size
        self._on_progress = resampling._replace(n_resamples=self._total).on_progress
        self._offset = self._reported = 0

    def get_task_progress(self) -> Progress:
        """Return the `progress` argument for the bootstraps of the current task."""
        if self._on_progress is None:
            return False
        return lambda done, total: self._report(self._offset + self._task_size * done // total)

    def finish_tasks(self, task_count: int = 1) -> None:
        """Count tasks as done, whether they resampled, failed or were skipped."""
        self._offset += task_count * self._task_size
        self._report(self._offset)

    def _report(self, done: int) -> None:
        if self._on_progress is not None and done > self._reported:
            self._reported = done
            self._on_progress(done)
