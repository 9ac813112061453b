"""The ordered parallel map, and the resource limits that size it."""

import threading

import pytest

from knotfold_tool.runtime import resources
from knotfold_tool.runtime.thread_pool import map_ordered


def test_concurrent_tasks_fill_but_do_not_exceed_the_budget():
    lock, running_sizes, snapshots = threading.Lock(), [], []
    pair_barrier = threading.Barrier(2, timeout=60)

    def run_task(size):
        with lock:
            running_sizes.append(size)
            snapshots.append(list(running_sizes))
        if size == 5:
            pair_barrier.wait()
        with lock:
            running_sizes.remove(size)
        return size

    sizes = [5, 5, 5, 5, 30, 1, 9, 9, 2, 30, 5, 5]
    assert list(map_ordered(run_task, sizes, 4, int, 10)) == sizes
    assert all(sum(snapshot) <= 10 or snapshot == [30] for snapshot in snapshots)


def test_exception_on_a_thread_reaches_the_caller():
    results = map_ordered(lambda number: 1 / number, [1, 0, 2], 2, int, 100)
    assert next(results) == 1
    with pytest.raises(ZeroDivisionError):
        next(results)


@pytest.mark.parametrize(
    ("cpu_limit", "memory_limit", "expected"),
    [("max 100000", "max", (8, 4 * 2**30)), ("250000 100000", "1000", (3, 500))],
)
def test_control_group_limits_cores_and_memory(tmp_path, monkeypatch, cpu_limit, memory_limit, expected):
    monkeypatch.setattr(resources, "_CGROUP_DIRECTORY", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    (tmp_path / "cpu.max").write_text(cpu_limit)
    (tmp_path / "memory.max").write_text(memory_limit)
    assert (resources.count_available_cores(), resources.get_memory_budget()) == expected
