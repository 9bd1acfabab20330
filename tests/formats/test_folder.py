import json

import pytest

from ballmark.errors import InputError
from ballmark.formats.atomic import replacing
from ballmark.formats.fingerprint import fingerprint
from ballmark.formats.folder import made_from, staged


def fill(folder, files, owner="analyze", inputs=(), origin=None):
    with staged(folder, owner, inputs, origin) as scratch:
        for name, text in files.items():
            (scratch / name).write_text(text)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if not path.name.startswith(".ballmark")}


def test_new_results_replace_all_the_old_ones_and_nothing_else(tmp_path):
    fill(tmp_path, {"a": "old", "b": "old"})
    fill(tmp_path, {"truth": "kept"}, owner="simulate")
    (tmp_path / "notes").write_text("mine")
    fill(tmp_path, {"a": "new"})
    assert contents(tmp_path) == {"a": "new", "truth": "kept", "notes": "mine"}


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failure_leaves_earlier_results_whole(tmp_path, failure):
    fill(tmp_path, {"a": "old"}, origin=1)
    with pytest.raises(type(failure)), staged(tmp_path, "analyze") as scratch:
        (scratch / "a").write_text("half")
        raise failure
    with pytest.raises(type(failure)), replacing(tmp_path / "a") as scratch:
        scratch.write_text("half")
        raise failure
    assert contents(tmp_path) == {"a": "old"}
    assert made_from(tmp_path, "analyze") == 1


def test_someone_elses_file_is_never_replaced(tmp_path):
    (tmp_path / "b").write_text("mine")
    with pytest.raises(InputError, match="not written by this command"):
        fill(tmp_path, {"a": "new", "b": "new"})
    assert contents(tmp_path) == {"b": "mine"}


def test_a_result_that_was_edited_is_set_aside(tmp_path):
    for edit in ("my notes", "more notes"):
        fill(tmp_path, {"a.csv": "old"})
        (tmp_path / "a.csv").write_text(edit)
    fill(tmp_path, {"a.csv": "new"})
    assert contents(tmp_path) == {"a.csv": "new", "a.edited-1.csv": "my notes", "a.edited-2.csv": "more notes"}


def test_an_input_is_never_replaced_or_removed(tmp_path):
    fill(tmp_path, {"a": "old"})
    with pytest.raises(InputError, match="also an input"):
        fill(tmp_path, {"a": "new"}, inputs=[tmp_path / "a"])
    fill(tmp_path, {"b": "new"}, inputs=[tmp_path / "a"])
    assert contents(tmp_path) == {"a": "old", "b": "new"}


def test_a_manifest_cannot_reach_outside_its_folder(tmp_path):
    (tmp_path / "precious").write_text("mine")
    (folder := tmp_path / "out").mkdir()
    manifest = {
        "version": 1,
        "files": dict.fromkeys(["../precious", str(tmp_path / "precious"), ".."]),
        "made_from": None,
    }
    (folder / ".ballmark-analyze.json").write_text(json.dumps(manifest))
    fill(folder, {"a": "new"})
    assert (tmp_path / "precious").read_text() == "mine"


def test_results_with_a_file_missing_do_not_count_as_done(tmp_path):
    fill(tmp_path, {"a": "old"}, origin=1)
    (tmp_path / "a").unlink()
    assert made_from(tmp_path, "analyze") is None


def test_a_fingerprint_follows_the_content_not_the_name(tmp_path):
    for name, text in {"a": "one", "b": "one", "c": "two"}.items():
        (tmp_path / name).write_text(text)
    assert fingerprint(tmp_path / "a") == fingerprint(tmp_path / "b") != fingerprint(tmp_path / "c")
