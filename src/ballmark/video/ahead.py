"""Decoding on another thread, so that it overlaps the analysis."""

import threading
from collections import deque
from collections.abc import Iterator

from ballmark.records import Frame


def read_ahead(frames: Iterator[Frame], depth: int = 8, drop_stale: bool = False) -> Iterator[Frame]:
    """The same frames, up to `depth` of them decoded in advance.

    When the reader falls behind, the decoder waits; or, with `drop_stale`, the oldest frames are lost.
    """
    waiting: deque[Frame] = deque(maxlen=depth)
    changed, ended = threading.Condition(), threading.Event()
    failures: list[Exception] = []

    def end() -> None:
        with changed:
            ended.set()
            changed.notify_all()

    def decode() -> None:
        try:
            for frame in frames:
                with changed:
                    changed.wait_for(lambda: drop_stale or len(waiting) < depth or ended.is_set())
                    if ended.is_set():
                        return
                    waiting.append(frame)
                    changed.notify_all()
        except Exception as error:
            failures.append(error)
        finally:
            end()

    decoder = threading.Thread(target=decode, daemon=True)
    decoder.start()
    try:
        while True:
            with changed:
                changed.wait_for(lambda: waiting or ended.is_set())
                if not waiting:
                    break
                frame = waiting.popleft()
                changed.notify_all()
            yield frame
    finally:
        end()
        # A silent stream may hold its thread for longer; it is a daemon.
        decoder.join(timeout=1)
    if failures:
        raise failures[0]
