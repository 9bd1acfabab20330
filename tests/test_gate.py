import math

from benchmarks.gate import breaches


def test_a_worse_missing_or_unknown_score_fails_the_gate():
    bounds = {"found": {"min": 0.9}, "error": {"max": 5}}
    assert breaches({"found": 0.9, "error": 4}, bounds) == []
    assert len(breaches({"found": 0.89, "error": 5.1}, bounds)) == 2
    assert len(breaches({"found": math.nan}, bounds)) == 2
