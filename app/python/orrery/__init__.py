"""Camera tracking, panoramas and geometry kernels, with CUDA or on the CPU."""

from ._core import version as __version__
from .arrays import cuda_available
from .camera import Camera
from .kernels import (
    PnpResult,
    build_warp_maps,
    pack_states,
    project_points,
    remap,
    score_poses,
    solve3x3,
    solve_pnp,
    svd3x3,
    transform_points,
    unpack_states,
    warp_bounds,
)
from .results import Anchor, Frame, Panorama, Solution, TargetView
from .tracking import Tracker, solve, stitch

__all__ = [
    "Anchor",
    "Camera",
    "Frame",
    "Panorama",
    "PnpResult",
    "Solution",
    "TargetView",
    "Tracker",
    "__version__",
    "build_warp_maps",
    "cuda_available",
    "pack_states",
    "project_points",
    "remap",
    "score_poses",
    "solve",
    "solve3x3",
    "solve_pnp",
    "stitch",
    "svd3x3",
    "transform_points",
    "unpack_states",
    "warp_bounds",
]
