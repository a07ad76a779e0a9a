"""A camera's calibration."""

import operator
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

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

    def __post_init__(self) -> None:
        """NumPy's numbers serve too, and so do coefficients in the shape that OpenCV gives."""
        kinds: dict[str, Callable[[Any], object]] = {"width": operator.index, "height": operator.index, "fisheye": bool}
        for name in ("width", "height", "fx", "fy", "cx", "cy", "skew", "fisheye"):
            object.__setattr__(self, name, kinds.get(name, float)(getattr(self, name)))
        object.__setattr__(self, "distortion", tuple(float(term) for term in np.ravel(self.distortion)))

    @staticmethod
    def read(path: Path) -> "Camera":
        """From any file that `orrery --camera` takes."""
        return Camera(**_core.read_camera(os.fsencode(path)))

    @property
    def matrix(self) -> NDArray[np.float64]:
        return np.array([[self.fx, self.skew, self.cx], [0, self.fy, self.cy], [0, 0, 1]], np.float64)
