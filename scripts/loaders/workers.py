"""Runs jobs in forked processes, which share the slow imports and cannot harm each other."""

import gc
import multiprocessing
import resource
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import TypeVar, cast

Result = TypeVar("Result")

# Processor time, so that a busy machine changes no result.
MAX_SECONDS = 120
MAX_BYTES = 8 << 30


@dataclass
class Failure:
    """Why a job gave no result."""

    reason: str


def one_line(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:200]


def _work(job: Callable[[str], Result], name: str, pipe: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_SECONDS, MAX_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    try:
        pipe.send(job(name))
    except Exception as error:
        pipe.send(Failure(one_line(error)))


def run_each(job: Callable[[str], Result], names: Iterable[str], at_once: int) -> Iterator[tuple[str, Result | Failure]]:
    """Yields each name with job(name), as they finish."""
    gc.freeze()  # or else each child's collector copies the whole heap
    context = multiprocessing.get_context("fork")
    waiting = list(names)
    running: dict[Connection, tuple[str, BaseProcess]] = {}
    while waiting or running:
        while waiting and len(running) < at_once:
            name = waiting.pop(0)
            receiver, sender = context.Pipe(duplex=False)
            child = context.Process(target=_work, args=(job, name, sender))
            child.start()
            sender.close()
            running[receiver] = name, child
        for ready in cast(list[Connection], wait(list(running))):
            name, process = running.pop(ready)
            try:
                result = ready.recv()
            except EOFError:
                result = Failure("the process died, or ran out of time")
            process.join()
            yield name, result
