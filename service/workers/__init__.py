"""Long work, done in other processes so that it holds up no move."""

from service.workers.pool import MAX_TASK_S, MAX_WAIT_S, WorkerPool

__all__ = ["MAX_TASK_S", "MAX_WAIT_S", "WorkerPool"]
