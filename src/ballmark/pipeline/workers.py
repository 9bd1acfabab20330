"""Where a batch's tasks run: this machine's cores, or a Dask cluster. Both are plain executors."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager

import cv2

from ballmark.errors import InputError
from ballmark.pipeline.analysis import core_count


@contextmanager
def local_workers() -> Iterator[tuple[Executor, int]]:
    """An executor and how many tasks it runs at once."""
    count, others = core_count(), set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield pool, count
    finally:
        # Workers write nothing, so after Ctrl-C there is no need to wait for their pieces.
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    cv2.setNumThreads(1)
    threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def cluster_workers(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install ballmark with its `cluster` extra.") from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from error
    with client:
        yield client.get_executor(pure=False), max(8, sum(client.nthreads().values()))
