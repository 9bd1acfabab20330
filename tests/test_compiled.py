import os
import subprocess
import sys


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "kernel.py").write_text("from ballmark.compiled import compiled\nprint(compiled(lambda x: 2 * x)(21))")
    # Files where the folders would go stop even root from writing.
    (tmp_path / "__pycache__").touch()
    blocked = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(tmp_path / "kernel.py"))
    ran = subprocess.run([sys.executable, tmp_path / "kernel.py"], env=os.environ | blocked, capture_output=True)
    assert ran.stdout.split() == [b"42"]
