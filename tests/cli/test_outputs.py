import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from ballmark.errors import InputError
from ballmark.formats.outputs import check_output

SAMPLES = Path(__file__).parent.parent / "samples"
COMMANDS = {
    "calibrate still.png --points points.csv -o out.json",
    "predict flights.csv --camera camera.json -o out.csv",
    "export track.csv -o out.csv",
    "export track.csv --to tracknet-labels -o out.csv",
    "export track.csv -o out.xml",
    "aim --target 1,-9 -o out.csv",
    "aim --target 1,-3,1.5 -o out.csv",
    "aim --target 1,-9 --plot out.png",
    "aim --target 1,-9 --plot out.svg",
    "aim --target 1,-9 --plot out.pdf",
    "machine plan machine.toml --count 12 -o out.csv",
}


@pytest.mark.parametrize("command", sorted(COMMANDS))
def test_a_command_replaces_its_own_output_but_no_other_file(run_ballmark, tmp_path, monkeypatch, command):
    monkeypatch.chdir(shutil.copytree(SAMPLES, tmp_path / "samples"))
    cv2.imwrite("still.png", np.zeros((720, 1280), np.uint8))
    arguments = command.split()
    assert [run_ballmark(*arguments).status for _ in range(2)] == [0, 0]
    Path(arguments[-1]).write_text("frame,my own notes\n")
    refused = run_ballmark(*arguments)
    assert (refused.status, Path(arguments[-1]).read_text()) == (2, "frame,my own notes\n")
    assert "would be overwritten" in refused.err


@pytest.mark.parametrize(
    ("sample", "kind"),
    [
        ("prior-1.npz", "model"),
        ("pidtc-v1.npz", "model"),
        ("aims-1.table", "aim table"),
        ("machine-fit-1.json", "fitted machine"),
        ("track.csv", "track"),
    ],
)
def test_saved_files_are_known_as_their_own_kind_only(sample, kind):
    check_output(SAMPLES / sample, kind)
    with pytest.raises(InputError, match="as its camera"):
        check_output(SAMPLES / sample, "camera")
    with pytest.raises(InputError, match="also an input"):
        check_output(SAMPLES / sample, kind, None, SAMPLES / "." / sample)
