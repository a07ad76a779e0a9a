"""A camera's calibration."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import _core

Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Camera:
    """OpenCV's model: x right, y down, z forward, and the centre of the first pixel at (0, 0)."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    skew: float = 0.0
    distortion: Sequence[float] = ()
    """Up to 14 coefficients, in OpenCV's order. A fisheye has k1 to k4."""
    fisheye: bool = False

    @staticmethod
    def read(path: Path) -> "Camera":
        """From any file that `orrery --camera` takes."""
        return Camera(**_core.read_camera(os.fsencode(path)))

    @property
    def matrix(self) -> NDArray[np.float64]:
        return np.array([[self.fx, self.skew, self.cx], [0, self.fy, self.cy], [0, 0, 1]], np.float64)
