"""How quickly the report is drawn and opened, and how large it is. The shots are simulated."""

import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from ballmark.records import Analysis
from ballmark.report.page import render_report
from tests.report.made_up import rally_analysis

_PAINTED = "() => new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000))))"


def drawn(analysis: Analysis) -> tuple[str, float]:
    start = time.process_time()
    return render_report(analysis, None), time.process_time() - start


def seconds_to_open(page: str) -> tuple[float, float]:
    """From navigation to the first paint after the page's script has run: elapsed, and CPU in all processes."""
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        path = Path(folder, "report.html")
        path.write_text(page, encoding="utf-8")
        browser, times = driver.chromium.launch(executable_path=shutil.which("chromium")), []
        session = browser.new_browser_cdp_session()

        def cpu() -> float:
            return sum(process["cpuTime"] for process in session.send("SystemInfo.getProcessInfo")["processInfo"])

        for _ in range(3):
            tab = browser.new_page()
            start = cpu()
            tab.goto(path.as_uri())
            times.append((tab.evaluate(_PAINTED), cpu() - start))
            tab.close()
        return tuple(np.median(times, axis=0))


def main() -> None:
    print(f"Drawing 10 shots, first call: {drawn(rally_analysis(10))[1]:.3f} s of CPU (target under 0.1)")
    long, rng = rally_analysis(2000), np.random.default_rng(0)
    # As many stills as the pipeline keeps, each as large as one of a detailed scene.
    stills = {shot.number: (shot.t_hit, rng.bytes(24_000)) for shot in long.shots[::17]}
    page, seconds = drawn(replace(long, shot_stills=stills))
    print(f"Drawing 2,000 shots: {seconds:.2f} s of CPU")
    print(f"Its size: {len(page.encode()) / 1e6:.1f} MB (target under 10)")
    elapsed, cpu = seconds_to_open(page)
    print(f"Opening it in Chromium, median of three: {elapsed:.2f} s (target under 2), {cpu:.2f} s of CPU")


if __name__ == "__main__":
    main()
