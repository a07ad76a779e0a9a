"""examples/ray, on a local instance of Ray."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import orrery

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/ray/solve_folder.py"

# Every process of the run loads this, so that the clip named crash.mp4 kills its worker.
CRASHING = """
import os
stat = os.stat
os.stat = lambda path, **more: os._exit(9) if is_fatal(path) else stat(path, **more)
def is_fatal(path):
    return str(path).endswith("crash.mp4") and "RAY_JOB_ID" in os.environ
"""


def test_a_folder_is_solved_once_and_bad_clips_are_survived(tmp_path, walk):
    clips, results = tmp_path / "clips", tmp_path / "results"
    (clips / "day 2").mkdir(parents=True)
    for name in ("a.mp4", "crash.mp4", "day 2/a.MP4"):
        shutil.copy(walk, clips / name)
    (clips / "bad.mp4").write_text("no video")
    (tmp_path / "sitecustomize.py").write_text(CRASHING)
    # Without this file, Ray asks the network which cloud it is in.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    private = {**os.environ, "HOME": str(tmp_path), "RAY_USAGE_STATS_ENABLED": "0"}

    def run(**more):
        command = [sys.executable, EXAMPLE, clips, results, "--cpus", "1"]
        done = subprocess.run(command, env=private | more, capture_output=True, text=True, timeout=600)
        return done.returncode, next((line for line in done.stdout.splitlines() if " solved, " in line), done.stderr)

    assert run(PYTHONPATH=str(tmp_path)) == (1, "2 solved, 0 done before, 2 failed")
    assert "bad.mp4" in (results / "bad.mp4.failed").read_text()
    assert "died" in (results / "crash.mp4.failed").read_text()
    saved = np.load(results / "day 2/a.MP4.npz")
    assert np.array_equal(saved["positions"], orrery.solve(walk, backend="cpu").positions)
    (clips / "bad.mp4").unlink()
    assert run() == (0, "1 solved, 2 done before, 0 failed")
    assert not (results / "crash.mp4.failed").exists()
