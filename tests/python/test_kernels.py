"""The module's kernels against NumPy, on host arrays and on each library's tensors."""

import numpy as np
import pytest
from conftest import BACKEND
from film import to_matrix, turn

import orrery

CAMERA = orrery.Camera(640, 480, 500, 510, 320, 240, distortion=np.array([[-0.1, 0.02, 0, 0, 0]]))
ROTATION, TRANSLATION = turn(0, 0.2) @ turn(1, -0.3), np.array([0.1, -0.2, 4])
POINTS = np.random.default_rng(0).uniform(-1, 1, (500, 3))


class Library:
    def __init__(self, name):
        self.name = name
        self.module = pytest.importorskip(name)

    def put(self, array, dtype=np.float32):
        array = np.ascontiguousarray(array, dtype)
        return self.module.from_numpy(array).cuda() if self.name == "torch" else self.module.asarray(array)

    def get(self, array):
        assert isinstance(array, type(self.put([0])))
        return array.cpu().numpy() if self.name == "torch" else array.get() if self.name == "cupy" else array


@pytest.fixture(params=["numpy", "torch", "cupy"] if BACKEND == "cuda" else ["numpy"])
def library(request):
    return Library(request.param)


def projected():
    in_camera = POINTS @ ROTATION.T + TRANSLATION
    plane = in_camera[:, :2] / in_camera[:, 2:]
    radius2 = (plane**2).sum(axis=1, keepdims=True)
    return plane * (1 - 0.1 * radius2 + 0.02 * radius2**2) * (500, 510) + (320, 240)


def test_points(library):
    points = library.put(POINTS)
    moved = orrery.transform_points(points, ROTATION, TRANSLATION, backend=BACKEND)
    assert library.get(moved) == pytest.approx(POINTS @ ROTATION.T + TRANSLATION, abs=1e-5)
    pixels = orrery.project_points(points, CAMERA, ROTATION, TRANSLATION, backend=BACKEND)
    assert library.get(pixels) == pytest.approx(projected(), abs=1e-2)
    poses = library.put([[*ROTATION, TRANSLATION], [*ROTATION, -TRANSLATION]])
    assert list(library.get(orrery.score_poses(poses, points, pixels, CAMERA, backend=BACKEND))) == [500, 0]


def test_pnp(library):
    pixels = projected()
    pixels[200:] = np.roll(pixels[200:], 1, axis=0) + 300
    found = orrery.solve_pnp(library.put(POINTS, np.float64), library.put(pixels), CAMERA, backend=BACKEND)
    assert found.ok and found.inliers == 200
    assert found.position == pytest.approx(-ROTATION.T @ TRANSLATION, abs=1e-3)
    assert to_matrix(found.orientation) == pytest.approx(ROTATION.T, abs=1e-3)
    assert list(library.get(found.mask)) == [1] * 200 + [0] * 300
    failed = orrery.solve_pnp(POINTS[:3], pixels[:3], CAMERA, backend=BACKEND)
    assert not failed.ok and failed.reason and np.isnan(failed.position).all()


def test_warp(library):
    camera = orrery.Camera(80, 60, 100, 100, 39.5, 29.5)
    bounds = orrery.warp_bounds(camera, np.eye(3), 100, projection="cylinder")
    left, top, width, height = bounds
    image = library.put(np.broadcast_to(np.arange(80)[:, None] * (1, 2, 3), (60, 80, 3)), np.uint8)
    x, y = orrery.build_warp_maps(camera, np.eye(3), 100, bounds, projection="cylinder", like=image, backend=BACKEND)
    a, b = np.meshgrid(np.arange(left, left + width) / 100, np.arange(top, top + height) / 100)
    assert library.get(x) == pytest.approx(100 * np.tan(a) + 39.5, abs=1e-2)
    assert library.get(y) == pytest.approx(100 * b / np.cos(a) + 29.5, abs=1e-2)
    warped = library.get(orrery.remap(image, x, y, backend=BACKEND))
    assert warped[height // 2, 5:-5, 2] == pytest.approx(3 * library.get(x)[height // 2, 5:-5], abs=1)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-4), (np.float64, 1e-10)])
def test_svd(library, dtype, tolerance):
    a = POINTS[:498].reshape(-1, 3, 3) + 3 * np.eye(3)
    u, s, v = map(library.get, orrery.svd3x3(library.put(a, dtype), backend=BACKEND))
    assert u.dtype == dtype
    assert u * s[:, None] @ v.transpose(0, 2, 1) == pytest.approx(a, abs=tolerance)
    assert abs(s) == pytest.approx(np.linalg.svd(a)[1], abs=tolerance)
    x = orrery.solve3x3(library.put(a, dtype), library.put(a @ (1, 2, 3), dtype), backend=BACKEND)
    assert library.get(x) == pytest.approx(np.tile((1, 2, 3), (166, 1)), abs=tolerance)


def test_trajectory_store(library):
    states, covariances = POINTS[:7], POINTS[:7, :, None] * POINTS[:7, None]
    store = orrery.pack_states(library.put(states), library.put(covariances), backend=BACKEND)
    rows, columns = np.triu_indices(3)
    assert library.get(store) == pytest.approx(np.vstack([states.T, covariances[:, rows, columns].T]), abs=1e-6)
    again = orrery.unpack_states(store, backend=BACKEND)
    assert library.get(again[0]) == pytest.approx(states, abs=1e-6)
    assert library.get(again[1]) == pytest.approx(covariances, abs=1e-6)


def test_wrong_arrays_are_named(library):
    with pytest.raises(ValueError, match=r"points must have the shape \(any, 3\), and has \(500, 2\)"):
        orrery.transform_points(library.put(POINTS[:, :2]), ROTATION, TRANSLATION)
    with pytest.raises(ValueError, match="pixels"):
        orrery.solve_pnp(library.put(POINTS, np.float64), library.put(POINTS[:9, :2]), CAMERA)
    with pytest.raises(ValueError, match="image must be of uint8"):
        orrery.remap(*[library.put(POINTS)] * 3)
    with pytest.raises(ValueError, match="rotation must have"):
        orrery.transform_points(POINTS, TRANSLATION, TRANSLATION)
    assert library.get(orrery.transform_points(library.put(POINTS[:0]), ROTATION, TRANSLATION)).shape == (0, 3)
