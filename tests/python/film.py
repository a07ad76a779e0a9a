"""Films a made-up corner of a room, with exact truth. The world's y is down, and the floor is y = 0."""

import subprocess
from dataclasses import dataclass

import numpy as np

WALL_Z = 3.0
TEXTURE = np.random.default_rng(1).random((3, 256, 256))


def blots(u, v):
    total = 0
    for layer, cell in zip(TEXTURE, (0.3, 0.11, 0.05), strict=True):
        x, y = u / cell, v / cell
        i, j = np.floor(x).astype(int), np.floor(y).astype(int)
        a, b = (np.clip(3 * (share - 0.5) + 0.5, 0, 1) for share in (x - i, y - j))
        rows = [(1 - a) * layer[i % 256, k % 256] + a * layer[(i + 1) % 256, k % 256] for k in (j, j + 1)]
        total = total + ((1 - b) * rows[0] + b * rows[1]) / 3
    return np.clip(2 * total - 0.5, 0, 1)


def turn(axis, angle):
    cross = np.cross(np.eye(3), np.eye(3)[axis])
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def to_matrix(orientation):
    x, y, z, w = orientation
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


@dataclass(frozen=True)
class Film:
    size: tuple = (400, 240)
    focal: float = 340
    off_centre: tuple = (0, 0)
    fy_over_fx: float = 1
    k1: float = 0
    zoom: float = 1  # At the last frame.
    readout: float = 0  # In frames.
    shake: float = 0  # Radians.
    frames: int = 36
    rate: str = "30"
    blurred: tuple = ()
    black: tuple = ()

    @property
    def centre(self):
        return (np.array(self.size) - 1) / 2 + self.off_centre

    def pose(self, frame):
        """`world_from_camera`. It looks 32 degrees down, and is rolled a little."""
        share = frame / (self.frames - 1)
        yaw = 0.25 - 0.5 * share + self.shake * np.sin(0.5 * frame)
        rotation = turn(1, yaw) @ turn(0, -0.56 + 0.1 * np.sin(3 * share)) @ turn(2, 0.05)
        return rotation, np.array([-0.6 + 1.2 * share, -1.4 + 0.1 * np.sin(5 * share), 0.3 * share**2])

    def point(self, frame, x, y):
        """In the world, for pixels of one row."""
        focal = self.focal * self.zoom ** (frame / (self.frames - 1))
        distorted = (
            np.stack(np.broadcast_arrays(x - self.centre[0], (y - self.centre[1]) / self.fy_over_fx), -1) / focal
        )
        plane = distorted
        for _ in range(8 if self.k1 else 0):
            plane = distorted / (1 + self.k1 * (plane**2).sum(-1, keepdims=True))
        rotation, position = self.pose(frame + self.readout * (np.mean(y) / self.size[1] - 0.5))
        ray = plane @ rotation.T[:2] + rotation.T[2]
        reach = np.minimum((WALL_Z - position[2]) / ray[..., 2], -position[1] / np.maximum(ray[..., 1], 1e-9))
        return position + reach[..., None] * ray

    def picture(self, frame):
        x, y = np.meshgrid(*map(np.arange, self.size))
        bands = zip(np.split(x, 40), np.split(y, 40), strict=True) if self.readout else [(x, y)]
        point = np.concatenate([self.point(frame, *band) for band in bands])
        grey = blots(point[..., 0], point[..., 2] - point[..., 1])
        if frame in self.blurred:
            grey = sum(np.roll(grey, shift, axis) for shift in (-2, -1, 0, 1, 2) for axis in (0, 1)) / 10
        return (grey[..., None] * (250, 220, 180) * (frame not in self.black)).astype(np.uint8)

    def write(self, path, *options):
        raw = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", "{}x{}".format(*self.size), "-r", self.rate, "-i", "-"]
        pixels = b"".join(self.picture(frame).tobytes() for frame in range(self.frames))
        coding = ["-pix_fmt", "yuv420p", "-crf", "12", *options]
        subprocess.run(["ffmpeg", "-v", "error", *raw, *coding, f"file:{path}"], input=pixels, check=True)
        return path

    def write_calibration(self, path):
        (cx, cy), fy = self.centre, self.focal * self.fy_over_fx
        path.write_text(
            f"1 OPENCV {self.size[0]} {self.size[1]} {self.focal} {fy} {cx + 0.5} {cy + 0.5} {self.k1} 0 0 0\n"
        )
        return path


def read_image(path, size, depth=np.uint8):
    kind = "rgb24" if depth == np.uint8 else "rgb48le"
    command = ["ffmpeg", "-v", "error", "-i", f"file:{path}", "-frames:v", "1", "-f", "rawvideo", "-pix_fmt", kind, "-"]
    return np.frombuffer(subprocess.check_output(command), depth).reshape(size[1], size[0], 3).astype(float)
