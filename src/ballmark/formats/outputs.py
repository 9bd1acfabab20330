"""Deciding, before the work starts, whether a file named with -o may be replaced."""

import re
from pathlib import Path

from ballmark.errors import InputError

# How to know each kind of file as ballmark writes it, from its two ends.
_MARKS = {
    "camera": rb'\A\{\s+"version": \d+,\s+"image_size"',
    "track": rb"\Aframe,t,u,v\r?\n",
    "table of predictions": rb"\Aflight,status,x,y,",
    "table of aims": rb"\Ax,y,(z,)?status,",
    "plan": rb"\Afeed,(speed|elevation|direction|spin)(,(speed|elevation|direction|spin))*\r?\n",
    "fitted machine": rb'\A\{\s+"version": \d+,\s+"sport"',
    "aim table": rb'\A\{"format":"ballmark-aim-table"',
    "model": rb"(?s)\APK.{28}header\.npy",
    "export": rb"\A(Frame,Visibility,X,Y\r?\n|file name,visibility,x-coordinate,y-coordinate\r?\n)"
    rb"|<meta>\s+<task>\s+<size>",
    "plot": rb"Matplotlib",
    "page": rb'<meta name="generator" content="ballmark">',
}
_END = 8192


def check_output(output: Path, kind: str, *inputs: Path | None) -> None:
    """Refuse an output that is one of the command's inputs, or holds anything but an earlier file of this kind."""
    mark = _MARKS[kind]
    if not output.is_file() or output.stat().st_size == 0:
        return
    if any(source is not None and source.exists() and output.samefile(source) for source in inputs):
        raise InputError(f"{output} is also an input, and would be overwritten. Choose another output.")
    with output.open("rb") as file:
        head = file.read(_END)
        file.seek(max(len(head), output.stat().st_size - _END))
        if not re.search(mark, head + file.read()):
            raise InputError(
                f"{output} was not written by ballmark as its {kind}, and would be overwritten. "
                "Move it, or choose another output."
            )
