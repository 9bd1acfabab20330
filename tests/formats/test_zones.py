import pytest

from ballmark.court import Zone
from ballmark.errors import InputError
from ballmark.formats.zones import TargetZone, read_zones


def zones_in(tmp_path, text):
    (tmp_path / "zones.csv").write_text(text)
    return read_zones(tmp_path / "zones.csv")


def test_name_and_points_are_optional(tmp_path):
    text = "Name;X_min;X_max;Y_min;Y_max;Points\nDeep;-4,1;4,1;9;11,9;2\n;0;1;2;3;\n"
    assert zones_in(tmp_path, text) == [
        TargetZone("Deep", Zone(-4.1, 4.1, 9, 11.9), 2),
        TargetZone("Zone 2", Zone(0, 1, 2, 3), 1),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "0 zones"),
        ("0,1,2,3,1\n" * 101, "101 zones"),
        ("0,1,3,2,1\n", "line 2, column y_max.*not above y_min"),
        ("0,100,200,300,1\n", "metres"),
        ("0,1,2,,1\n", "needs a number"),
        ("0,1,2,3,-1\n", "negative"),
    ],
)
def test_bad_zones_are_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        zones_in(tmp_path, "x_min,x_max,y_min,y_max,points\n" + rows)
