"""Batching of model requests, and their execution on threads in input order."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import Any, Generic, NamedTuple, TypeVar

from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.prediction.ensemble import Ensemble
from knotfold_tool.runtime.thread_pool import map_ordered

Result = TypeVar("Result")

MAX_BATCH_LENGTH = 4000
"""The maximum number of nucleotides in a batch of several requests."""
MAX_BATCH_CELLS = 500_000
"""The maximum sum of squared lengths in such a batch, so that long records are spread over the threads."""
_FIRST_BATCH_LENGTH = 250
"""With several threads, batches start at this length and grow, so that a small input uses all threads."""
MIN_MULTITHREADED_LENGTH = 300
"""The length from which an only request is spread over the threads."""


class Job(NamedTuple, Generic[Result]):
    """The model requests of one record, and the function that turns their results into the record's."""

    requests: Sequence[FoldRequest]
    finish: Callable[[Sequence[PairProbabilities]], Result]


_Batch = list[tuple[Job[Result], FoldRequest]]


def run_jobs(
    jobs: Iterable[Job[Result]], ensemble: Ensemble, threads: int, memory_budget: int
) -> Generator[Result, None, None]:
    """Yield the result of each job in order, reading `jobs` only a few batches ahead.

    If `jobs` or a job's ``finish`` raises an exception, the results of all earlier jobs are yielded first.
    """
    input_errors: list[Exception] = []

    def iterate_until_error() -> Iterator[Job[Result]]:
        try:
            yield from jobs
        except Exception as error:
            input_errors.append(error)

    def estimate_memory_bytes(batch: _Batch[Result]) -> int:
        return sum(ensemble.estimate_memory_bytes(request.molecule) for _, request in batch)

    batches = _group_into_batches(iterate_until_error(), threads)
    first_batches = list(islice(batches, 2))
    pool_threads, model_threads = threads, 1
    if len(first_batches) == 1:
        is_long = len(first_batches[0][0][1].molecule) >= MIN_MULTITHREADED_LENGTH
        pool_threads, model_threads = 1, threads if is_long else 1
    run_batch = partial(_run_batch, ensemble, model_threads)
    outputs = map_ordered(
        run_batch, chain(first_batches, batches), pool_threads, estimate_memory_bytes, memory_budget
    )
    partial_results: list[PairProbabilities] = []
    with closing(outputs):
        for job, output in chain.from_iterable(outputs):
            if isinstance(output, Exception):
                raise output
            if len(job.requests) == 1:
                yield output
                continue
            partial_results.append(output)
            if len(partial_results) == len(job.requests):
                yield job.finish(partial_results)
                partial_results = []
    if input_errors:
        raise input_errors[0]


def _group_into_batches(jobs: Iterable[Job[Result]], threads: int) -> Iterator[_Batch[Result]]:
    batch: _Batch[Result] = []
    batch_length = batch_cells = 0
    length_limit = float(_FIRST_BATCH_LENGTH if threads > 1 else MAX_BATCH_LENGTH)
    for job in jobs:
        for request in job.requests:
            length = len(request.molecule)
            if batch and (batch_length + length > length_limit or batch_cells + length**2 > MAX_BATCH_CELLS):
                yield batch
                batch, batch_length, batch_cells = [], 0, 0
                length_limit = min(length_limit * 2 ** (1 / threads), MAX_BATCH_LENGTH)
            batch.append((job, request))
            batch_length += length
            batch_cells += length**2
    if batch:
        yield batch


def _run_batch(ensemble: Ensemble, threads: int, batch: _Batch[Result]) -> list[tuple[Job[Result], Any]]:
    """Return each job with its result, its exception or, if it has several requests, one's probabilities."""
    results = ensemble.compute_probabilities([request for _, request in batch], threads)
    outputs: list[tuple[Job[Result], Any]] = []
    for (job, _), probabilities in zip(batch, results, strict=True):
        try:
            outputs.append((job, job.finish([probabilities]) if len(job.requests) == 1 else probabilities))
        except Exception as error:
            outputs.append((job, error))
    return outputs
