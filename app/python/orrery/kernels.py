"""Points and RANSAC, warp maps, the 3x3 SVD and the trajectory store.

Each runs where its arrays lie, unless `backend` says otherwise, and returns when it is done. Arrays on the host are
converted as needed. Tensors on a card are never copied, so they must be contiguous, and of float32 unless stated.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from .arrays import Array, Backend, Call, Projection, index_in, lend, shape_of
from .camera import Camera


def _numbers(name: str, values: ArrayLike, *shape: int) -> list[float]:
    array = np.asarray(values, np.float64)
    if array.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, and has {array.shape}")
    return [float(number) for number in array.flat]


def _pose(rotation: ArrayLike, translation: ArrayLike) -> tuple[list[float], list[float]]:
    return _numbers("rotation", rotation, 3, 3), _numbers("translation", translation, 3)


def _precision(array: Array) -> str:
    return "float32" if str(getattr(array, "dtype", "")).endswith("float32") else "float64"


def transform_points(points: Array, rotation: ArrayLike, translation: ArrayLike, *, backend: Backend = "auto") -> Array:
    """`rotation @ p + translation` for each of the (N, 3) points."""
    call = Call(backend, points)
    moved = call.empty((len(points), 3), np.float32)
    call.kernels.transform_points(*_pose(rotation, translation), lend(points, np.float32), moved)
    return call.result(moved)


def project_points(
    points: Array, camera: Camera, rotation: ArrayLike, translation: ArrayLike, *, backend: Backend = "auto"
) -> Array:
    """The (N, 2) pixels of the points, with the pose as `camera_from_world`. NaN for one behind the camera."""
    call = Call(backend, points)
    pixels = call.empty((len(points), 2), np.float32)
    call.kernels.project_points(camera, *_pose(rotation, translation), lend(points, np.float32), pixels)
    return call.result(pixels)


def score_poses(
    poses: Array, points: Array, pixels: Array, camera: Camera, *, max_error_px: float = 4, backend: Backend = "auto"
) -> Array:
    """Counts each pose's inliers. `poses` is (M, 4, 3): `camera_from_world`'s rotation, and then its translation."""
    call = Call(backend, poses, points, pixels)
    inliers = call.empty((len(poses),), np.int32)
    lent = lend(poses, np.float32), lend(points, np.float32), lend(pixels, np.float32)
    call.kernels.score_poses(camera, *lent, max_error_px, inliers)
    return call.result(inliers)


@dataclass(frozen=True)
class PnpResult:
    """As `orrery pnp` prints it. The pose is `world_from_camera`, and is NaN unless `ok`."""

    ok: bool
    reason: str
    position: NDArray[np.float64]
    orientation: NDArray[np.float64]
    covariance: NDArray[np.float64]
    inliers: int
    rms_px: float
    mask: Array
    """1 for each inlier, and 0 for every other match."""


def solve_pnp(
    points: Array,
    pixels: Array,
    camera: Camera,
    *,
    max_error_px: float = 4,
    confidence: float = 0.9999,
    max_samples: int = 1 << 20,
    seed: int = 0,
    backend: Backend = "auto",
) -> PnpResult:
    """A pose by RANSAC, from (N, 3) points of float64 and their (N, 2) pixels. `auto` takes CUDA if there is a card."""
    call = Call(backend, points, pixels, prefer_cuda=True)
    mask = call.empty((len(points),), np.uint8)
    found = call.kernels.solve_pnp(
        camera, lend(points, np.float64), lend(pixels, np.float32), max_error_px, confidence, max_samples, seed, mask
    )
    known = math.nan if found["reason"] else 1.0
    return PnpResult(
        ok=not found["reason"],
        reason=found["reason"],
        position=known * np.array(found["position"]),
        orientation=known * np.array(found["orientation"]),
        covariance=known * np.reshape(found["covariance"], (6, 6)),
        inliers=found["inliers"],
        rms_px=known * found["rms_px"],
        mask=call.result(mask),
    )


def warp_bounds(
    camera: Camera,
    rotation: ArrayLike,
    scale: float,
    *,
    projection: Projection = "sphere",
    translation: ArrayLike = (0, 0, 0),
) -> tuple[int, int, int, int] | None:
    """The left, top, width and height that the image covers in a panorama, or None if that has no bound."""
    turn, shift = _pose(rotation, translation)
    return _core.warp_bounds(camera, turn, index_in(Projection, "projection", projection), scale, shift)


def build_warp_maps(
    camera: Camera,
    rotation: ArrayLike,
    scale: float,
    bounds: tuple[float, float, int, int],
    *,
    projection: Projection = "sphere",
    translation: ArrayLike = (0, 0, 0),
    like: Array = None,
    backend: Backend = "auto",
) -> tuple[Array, Array]:
    """For each pixel of `bounds`, the x and the y of the camera's pixel that shows it, or -1.

    `rotation` is `panorama_from_camera`, and `scale` is pixels per radian. The maps lie where `like` does.
    """
    call = Call(backend, like)
    left, top, width, height = bounds
    x, y = (call.empty((height, width), np.float32) for _ in range(2))
    turn, shift = _pose(rotation, translation)
    call.kernels.build_warp_maps(
        camera, turn, index_in(Projection, "projection", projection), scale, shift, left, top, x, y
    )
    return call.result(x), call.result(y)


def remap(image: Array, map_x: Array, map_y: Array, *, backend: Backend = "auto") -> Array:
    """Samples an image of uint8, with up to four channels last, bilinearly. Zero where the maps point outside it."""
    call = Call(backend, image, map_x, map_y)
    warped = call.empty(shape_of(map_x) + shape_of(image)[2:], np.uint8)
    lent = lend(image)
    source = np.ascontiguousarray(lent) if isinstance(lent, np.ndarray) else lent
    call.kernels.remap(source, lend(map_x, np.float32), lend(map_y, np.float32), warped)
    return call.result(warped)


def svd3x3(matrices: Array, *, backend: Backend = "auto") -> tuple[Array, Array, Array]:
    """U, s and V of (N, 3, 3) matrices of float32 or float64. U and V are rotations, and only the last s is signed."""
    call, precision = Call(backend, matrices), _precision(matrices)
    parts = call.empty((len(matrices), 7, 3), precision)
    decompose = call.kernels.svd3x3_float32 if precision == "float32" else call.kernels.svd3x3_float64
    decompose(lend(matrices, precision), parts)
    whole = call.result(parts)
    return whole[:, :3], whole[:, 3], whole[:, 4:]


def solve3x3(a: Array, b: Array, *, backend: Backend = "auto") -> Array:
    """The shortest x that makes |a x - b| least, for (N, 3, 3) and (N, 3) of float32 or float64."""
    call, precision = Call(backend, a, b), _precision(a)
    x = call.empty((len(a), 3), precision)
    solve = call.kernels.solve3x3_float32 if precision == "float32" else call.kernels.solve3x3_float64
    solve(lend(a, precision), lend(b, precision), x)
    return call.result(x)


def pack_states(states: Array, covariances: Array, *, backend: Backend = "auto") -> Array:
    """A trajectory store of (N, P) states and their (N, P, P) covariances.

    It has a row of N numbers for each parameter, and then for each entry of the upper triangle, row by row.
    """
    call, size = Call(backend, states, covariances), shape_of(states)[-1]
    store = call.empty((size * (size + 3) // 2, len(states)), np.float32)
    call.kernels.write_states(store, size, lend(states, np.float32), lend(covariances, np.float32))
    return call.result(store)


def unpack_states(store: Array, *, backend: Backend = "auto") -> tuple[Array, Array]:
    """The reverse of `pack_states`."""
    call, count = Call(backend, store), shape_of(store)[-1]
    size = (math.isqrt(9 + 8 * len(store)) - 3) // 2
    states, covariances = call.empty((count, size), np.float32), call.empty((count, size, size), np.float32)
    call.kernels.read_states(lend(store, np.float32), size, states, covariances)
    return call.result(states), call.result(covariances)
