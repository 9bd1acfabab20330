import csv
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ballmark.errors import InputError
from ballmark.formats.tables import MAX_BYTES, MAX_CELLS, MAX_ROWS, read_table, write_table


def table(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_table(tmp_path / "a.csv", ("x", "y"), optional=("t",))


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1.5,-2\n,\n3,4.25\n",
        "x;y\n1,5;-2\n3;4,25",
        "x\ty\n1,5\t-2\n3\t4,25\n",
        "\ufeffX , Y\r\n1.5 , -2\r\n\r\n3, 4.25\r\n",
        "x,y\r1.5,\N{MINUS SIGN}2\r3,4.25\r",
        '"x","y"\n"1,5","-2"\n"3","4,25"\n',
        'sep=;\nTuesday, court "3;;\n;;\nnote;y;x;\n"a;\nb";-2;1,5;\n;4,25;3\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    read = table(tmp_path, text)
    assert read.pairs("x", "y").tolist() == [[1.5, -2], [3, 4.25]]
    assert np.isnan(read.numbers("t")).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n1,5,2,5\n", "line 2 has 4 cells.*semicolons"),
        ('x,y\n"1,234",2\n', "line 2, column x: '1,234'.*thousands"),
        ("x;y\n987;2\n1.012;2\n", "line 3, column x: '1.012'.*thousands"),
        ("x;y\n1.234;2,5\n", "'1.234'.*'2,5'.*one decimal mark"),
        ("title\n\nx,y\n1,2\n\n1,far\n", "line 6, column y: 'far'"),
        ("x,y\ninf,2\n", "not a usable number"),
        ("x,y\n1,\n", "column y.*half of a pair"),
        ("x,y,X\n1,2,3\n", "2 columns named x"),
        ("x,z\n1,2\n", "needs the columns x,y, but has 'x,z'"),
        ('x,y\n1,2\n"3,4\n5,6\n', "line 3.*quotes"),
        (" \n", "empty"),
        ("x,y\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_ambiguous_or_broken_tables_are_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        table(tmp_path, text).pairs("x", "y")


def test_names_as_words_and_spaced_thousands(tmp_path):
    assert table(tmp_path, "x;y;SD x\n0;0;1\N{NO-BREAK SPACE}234,5").numbers("sd_x").tolist() == [1234.5]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: No such file"):
        read_table(tmp_path / "gone.csv", ("x",))


names = st.text("=+-@'\" \n,;\t1.aé<", max_size=6).map(str.strip)
numbers = st.floats(-1e9, 1e9) | st.just(float("nan"))


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.tuples(names, numbers), min_size=1, max_size=5))
def test_write_then_read(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    texts, values = zip(*rows, strict=True)
    write_table(path, {"row": range(len(rows)), "=name": texts, "value": np.array(values)})
    read = read_table(path, ("=name", "value"))
    assert read.text("=name") == list(texts)
    np.testing.assert_allclose(read.numbers("value"), values, atol=1e-6)
    with path.open(encoding="utf-8", newline="") as file:
        for _, cell, _ in csv.reader(file):
            assert not cell.startswith(tuple("=+-@")) or not cell[1:].strip("1.")


def test_unknown_is_empty_and_numbers_stay_numbers(tmp_path):
    write_table(
        tmp_path / "a.csv", {"a": [None, np.nan, np.float32(-1.5), np.int64(-3)], "b": ["=1+1", "-7", 0, -1e-9]}
    )
    assert (tmp_path / "a.csv").read_text() == "a,b\n,'=1+1\n,-7\n-1.5,0\n-3,0.0\n"


def test_a_failed_write_leaves_the_old_table(tmp_path):
    write_table(tmp_path / "a.csv", {"a": [1]})
    with pytest.raises(ValueError, match="shorter"):
        write_table(tmp_path / "a.csv", {"a": [1, 2], "b": [1]})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["a\n1\n"]


CAPPED = """
import resource, sys
from pathlib import Path
from ballmark.errors import InputError
from ballmark.formats.tracks import read_track
assert "pandas" not in sys.modules
used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 150_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2])) + 5,) * 2)
for path in Path(sys.argv[1]).iterdir():
    try:
        read_track(path, (1280, 720), 50)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_limits_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    with (tmp_path / "bytes.csv").open("wb") as file:
        file.truncate(20 * MAX_BYTES)
    (tmp_path / "rows.csv").write_text("frame,u,v\n" + "1,2,3\n" * (MAX_ROWS + 1))
    (tmp_path / "cells.csv").write_text("frame,u,v\n" + "," * MAX_CELLS)
    (tmp_path / "span.csv").write_text("frame,u,v\n0,5,5\n1000000000,5,5\n")
    (tmp_path / "tags.xml").write_text("<annotations>" + "<a>" * MAX_ROWS)
    (tmp_path / "crowd.txt").write_text("1,1,5,5,2,2\n" * 50_000)
    done = subprocess.run([sys.executable, "-c", CAPPED, tmp_path], capture_output=True, text=True, check=True)
    assert ["limit of" in line for line in done.stdout.splitlines()] == [True] * 6
