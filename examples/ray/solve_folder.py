"""Solves every clip under a folder with Ray, on this machine or on a cluster.

    python solve_folder.py CLIPS RESULTS [--address auto] [--gpus 0.25]

Each clip gets RESULTS/NAME.npz, or RESULTS/NAME.failed with the cause. A second run skips the clips that have an .npz.
On a cluster, every node needs the module orrery and must see CLIPS under the same path. Only this process writes.
The exit status is 1 if any clip failed.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
import ray

import orrery

VIDEOS = {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mts", ".webm"}
MOST_QUEUED = 1000


def solve_clip(clip: Path, backend: Any) -> dict[str, Any]:
    solution = orrery.solve(clip, backend=backend)
    if np.isnan(solution.positions).all():
        raise ValueError(f"no frame has a pose: {solution.frames[-1].reason}")
    names = ["times", "positions", "orientations", "focals", "maps", "points", "colours", "readout", "summary"]
    camera = solution.camera
    return {name: getattr(solution, name) for name in names} | {
        "states": [frame.state for frame in solution.frames],
        "camera_matrix": camera.matrix,
        "distortion": camera.distortion,
        "fisheye": camera.fisheye,
    }


def collect(task: Any, stem: Path) -> bool:
    """A result takes its name only when it is whole, so a run that is killed leaves none half done."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    failure, draft = Path(f"{stem}.failed"), Path(f"{stem}.part")
    try:
        arrays = ray.get(task)
    except ray.exceptions.RayError as error:  # Also if its worker died.
        cause = str(getattr(error, "cause", error))
        failure.write_text(cause + "\n", errors="replace")
        print(f"{stem.name!r} failed: {cause!r}", file=sys.stderr)
        return False
    with draft.open("wb") as file:
        np.savez_compressed(file, **arrays)
    draft.replace(f"{stem}.npz")
    failure.unlink(missing_ok=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clips", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--address", default="local", help="of a Ray cluster, such as auto or ray://HOST:10001")
    parser.add_argument("--cpus", type=float, default=2, help="cores for each clip (2)")
    parser.add_argument("--gpus", type=float, default=0, help="share of a card for each clip (0: the CPU back end)")
    options = parser.parse_args()
    folder = options.clips.resolve()
    if not folder.is_dir():
        parser.error(f"{options.clips} is not a folder")
    clips = sorted(path for path in folder.rglob("*") if path.suffix.lower() in VIDEOS and path.is_file())
    stems = {clip: options.results / clip.relative_to(folder) for clip in clips}
    waiting = [clip for clip in reversed(clips) if not Path(f"{stems[clip]}.npz").exists()]
    skipped, solved = len(clips) - len(waiting), 0
    if waiting:
        local = options.address == "local"
        ray.init(address=options.address, **({"include_dashboard": False} if local else {}))
        has = ray.cluster_resources()
        if local and options.gpus > has.get("GPU", 0):
            parser.error("this machine has too few cards for --gpus")
        cpus = min(options.cpus, has["CPU"]) if local else options.cpus
        # A new process for each clip, so that one that crashes harms no other.
        remote = ray.remote(num_cpus=cpus, num_gpus=options.gpus, max_retries=1, max_calls=1)(solve_clip)
        running: dict[Any, Path] = {}
        while waiting or running:
            while waiting and len(running) < MOST_QUEUED:
                clip = waiting.pop()
                running[remote.remote(clip, "cuda" if options.gpus else "cpu")] = stems[clip]
            (task,), _ = ray.wait(list(running))
            solved += collect(task, running.pop(task))
    failed = len(clips) - skipped - solved
    print(f"{solved} solved, {skipped} done before, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
