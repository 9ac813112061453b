"""An order-preserving parallel map with bounded read-ahead and a memory budget."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_MAX_PENDING_TASKS_PER_THREAD = 8
"""The read-ahead, which keeps one slow task from leaving the other threads idle."""


def map_ordered(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    threads: int,
    get_size: Callable[[Task], int],
    budget: int,
) -> Generator[Result, None, None]:
    """Yield ``function(task)`` for each task in order, computed on a thread pool.

    Args:
        function: A thread-safe function.
        tasks: Read lazily, so it may be infinite.
        threads: The number of threads. With 1, tasks run on the calling thread.
        get_size: Returns a task's memory requirement, in the unit of `budget`.
        budget: The maximum total size of the unfinished tasks. A larger task runs alone.
    """
    if threads == 1:
        yield from map(function, tasks)
        return
    pending: deque[tuple[Future[Result], int]] = deque()
    pending_size = 0
    pool = ThreadPoolExecutor(threads)
    try:
        for task in tasks:
            task_size = get_size(task)
            while pending_size + task_size > budget:
                unfinished = {future: size for future, size in pending if not future.done()}
                if not unfinished or sum(unfinished.values()) + task_size <= budget:
                    break
                wait(unfinished, return_when=FIRST_COMPLETED)
            pending.append((pool.submit(function, task), task_size))
            pending_size += task_size
            while pending and (
                len(pending) >= _MAX_PENDING_TASKS_PER_THREAD * threads or pending[0][0].done()
            ):
                future, size = pending.popleft()
                pending_size -= size
                yield future.result()
        while pending:
            yield pending.popleft()[0].result()
    finally:
        pool.shutdown(cancel_futures=True)
