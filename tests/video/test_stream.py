import http.server
import itertools
import threading

import numpy as np
import pytest

from ballmark.errors import BallmarkError, InputError
from ballmark.video.ahead import read_ahead
from ballmark.video.stream import is_live, live_frames, public_name
from tests.video.clips import number_in, write_clip


@pytest.fixture
def camera_url(tmp_path):
    """A camera that serves a short stream twice, hanging up each time, and then only errors."""
    replies = [write_clip(tmp_path / "a.ts", np.arange(20) / 25).read_bytes()] * 2

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if replies else 503)
            self.end_headers()
            self.wfile.write(replies.pop() if replies else b"")

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        yield f"http://coach:hunter2@127.0.0.1:{server.server_port}/video?token=hunter2"
        server.shutdown()


def test_a_dropped_stream_is_reopened_and_its_password_never_shown(camera_url, caplog):
    frames = []
    with pytest.raises(BallmarkError, match="did not come back") as dropped:
        frames.extend(live_frames(camera_url, patience=1.5))
    with pytest.raises(InputError, match="Cannot open") as refused:
        next(live_frames(camera_url))
    # The last few frames of a connection are still inside the decoder when it drops.
    assert [number for frame in frames if (number := number_in(frame.luma)) < 15] == [*range(15)] * 2
    assert [frame.index for frame in frames] == list(range(len(frames)))
    assert np.all(np.diff([frame.t for frame in frames]) > 0)
    assert "reopening" in caplog.text
    assert "hunter2" not in f"{dropped.value} {refused.value} {caplog.text}"


@pytest.mark.parametrize("url", ["rtsp://me:s3/cr@t@cam:554/a", "rtsp://cam:554/password=s3", "rtsp://cam:554?pw=s3"])
def test_only_the_host_is_public(url):
    assert public_name(url) == "rtsp://cam:554"


def test_only_stream_protocols_are_opened(tmp_path):
    with pytest.raises(InputError, match="starts with one of"):
        next(live_frames(f"file://{write_clip(tmp_path / 'a.ts')}"))
    assert is_live("0")
    assert not is_live("match.mp4")


def test_a_slow_reader_loses_stale_frames_only_when_asked():
    exhausted = threading.Event()

    def source():
        yield from range(100)
        exhausted.set()

    frames = read_ahead(source(), depth=4, drop_stale=True)
    next(frames)
    assert exhausted.wait(30)
    assert list(frames) in ([96, 97, 98, 99], [97, 98, 99])
    assert list(read_ahead(source(), depth=4)) == list(range(100))


def test_the_decoders_error_reaches_the_reader_after_its_frames():
    frames = read_ahead(1 // number for number in (1, 1, 0))
    assert list(itertools.islice(frames, 2)) == [1, 1]
    with pytest.raises(ZeroDivisionError):
        next(frames)
