"""What tracking gives. A pose is `world_from_camera`: a position, and an orientation as (qx, qy, qz, qw)."""

import json
import math
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .camera import Camera

Floats = NDArray[np.float64]


def _pose(entry: dict[str, Any]) -> tuple[Floats, Floats]:
    return (
        np.array(entry.get("position", [math.nan] * 3), np.float64),
        np.array(entry.get("orientation", [math.nan] * 4), np.float64),
    )


@dataclass(frozen=True)
class TargetView:
    """The camera's pose in a target's frame, and the pixels of that one's corners, clockwise from its top left."""

    index: int
    position: Floats
    orientation: Floats
    corners: Floats
    id: int | None = None
    """Of a marker."""


@dataclass(frozen=True)
class Anchor:
    """Its pose is `world_from_anchor`, with z into the surface. It has a pixel if it lies in the picture."""

    index: int
    position: Floats
    orientation: Floats
    pixel: Floats | None


@dataclass(frozen=True)
class Frame:
    """A line of the program's log. A lost frame has a `reason`, NaN for its pose and focal length, and map -1."""

    number: int
    time: float
    state: Literal["target", "world", "rotation", "lost"]
    position: Floats
    orientation: Floats
    focal: float
    map: int
    metric: bool
    inliers: int
    error_px: float
    reason: str
    targets: list[TargetView]
    anchors: list[Anchor]

    @staticmethod
    def from_log(line: str) -> "Frame":
        own = json.loads(line)
        return Frame(
            own["frame"],
            own["time"],
            own["state"],
            *_pose(own),
            focal=math.nan if own["state"] == "lost" else own["focal"],
            map=own.get("map", -1),
            metric=own.get("metric", own["state"] == "target"),
            inliers=own["inliers"],
            error_px=own.get("error_px", math.nan),
            reason=own.get("reason", ""),
            targets=[
                TargetView(seen["index"], *_pose(seen), np.array(seen["corners"]), seen.get("id"))
                for seen in own["targets"]
            ],
            anchors=[
                Anchor(anchor["index"], *_pose(anchor), np.array(anchor["pixel"]) if "pixel" in anchor else None)
                for anchor in own["anchors"]
            ],
        )


@dataclass(frozen=True, repr=False)
class Solution:
    """All frames, as they are known at the end. The first five arrays have a row for each."""

    times: Floats
    positions: Floats
    orientations: Floats
    focals: Floats
    maps: NDArray[np.int64]
    """Poses can be compared only within one map. 0 is the world."""
    frames: list[Frame]
    camera: Camera
    readout: tuple[float, float]
    points: NDArray[np.float32]
    colours: NDArray[np.uint8]
    summary: str

    def __repr__(self) -> str:
        return f"<Solution: {self.summary}>"

    @staticmethod
    def from_fields(fields: dict[str, Any]) -> "Solution":
        frames = [Frame.from_log(line) for line in fields["log"].splitlines()]
        return Solution(
            times=np.array([frame.time for frame in frames]),
            positions=np.array([frame.position for frame in frames]),
            orientations=np.array([frame.orientation for frame in frames]),
            focals=np.array([frame.focal for frame in frames]),
            maps=np.array([frame.map for frame in frames]),
            frames=frames,
            camera=Camera(**fields["camera"]),
            readout=fields["readout"],
            points=fields["points"],
            colours=fields["colours"][:, :3].copy(),
            summary=fields["summary"],
        )


@dataclass(frozen=True)
class Panorama:
    """Cropped to what was seen. For a sphere, `left` and `top` place it in the whole image."""

    rgba: NDArray[np.uint8] = field(repr=False)
    left: int
    top: int
    cut: bool
    """Some of what was seen lies beyond the edge of the plane or the cylinder."""
    views_left_out: int
    """For their parallax."""
    turn_width: int
    """The pixels in a full turn."""
