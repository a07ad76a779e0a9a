#!/usr/bin/env python3
"""Times OpenCV's or PoseLib's PnP-RANSAC, on one thread and at a confidence of 0.9999, for `orrery bench --peer`."""

import argparse
import json
import time
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Solver = Callable[[Array, Array, Array, float], int]

CONFIDENCE = 0.9999
MAX_SAMPLES = 100_000


def solve_with_opencv(points: Array, pixels: Array, matrix: Array, threshold: float) -> int:
    """Returns the number of inliers."""
    found, _, _, inliers = cv2.solvePnPRansac(
        points,
        pixels,
        matrix,
        np.zeros(5),
        iterationsCount=MAX_SAMPLES,
        reprojectionError=threshold,
        confidence=CONFIDENCE,
        flags=cv2.SOLVEPNP_AP3P,
    )
    return len(inliers) if found else 0


def solve_with_poselib(points: Array, pixels: Array, matrix: Array, threshold: float) -> int:
    """Returns the number of inliers."""
    import poselib

    parameters = [matrix[0, 0], matrix[1, 1], matrix[0, 2], matrix[1, 2]]
    camera: dict[str, Any] = {"model": "PINHOLE", "width": 0, "height": 0, "params": parameters}
    options = {"max_reproj_error": threshold, "success_prob": CONFIDENCE, "max_iterations": MAX_SAMPLES}
    return int(poselib.estimate_absolute_pose(pixels, points, camera, options, {})[1]["num_inliers"])


def main() -> None:
    solvers: dict[str, Solver] = {"opencv": solve_with_opencv, "poselib": solve_with_poselib}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solver", choices=solvers)
    parser.add_argument("files", nargs="+", help="CSV with the header x,y,z,u,v")
    parser.add_argument("--camera", required=True, help="OpenCV YAML. The lens is taken as ideal")
    parser.add_argument("--threshold", type=float, default=4)
    arguments = parser.parse_args()

    cv2.setNumThreads(1)
    storage = cv2.FileStorage(arguments.camera, cv2.FILE_STORAGE_READ)
    matrix = np.asarray(storage.getNode("camera_matrix").mat(), dtype=np.float64)
    for file in arguments.files:
        rows = np.loadtxt(file, delimiter=",", skiprows=1)
        points, pixels = rows[:, :3].copy(), rows[:, 3:].copy()
        start = time.perf_counter()
        inliers = solvers[arguments.solver](points, pixels, matrix, arguments.threshold)
        print(json.dumps({"file": file, "inliers": inliers, "ms": 1000 * (time.perf_counter() - start)}))


if __name__ == "__main__":
    main()
