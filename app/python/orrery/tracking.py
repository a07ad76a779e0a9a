"""Tracking a file, or frames one by one. The options are those of the command line, and so are the results."""

import math
import operator
import os
import sys
import threading
from collections.abc import Sequence
from typing import Any, Literal

from . import _core
from .arrays import Array, Backend, Projection, choose_card, index_in, lend, shape_of
from .camera import Camera, Path
from .results import Frame, Panorama, Solution

Track = Literal["auto", "target", "rotation", "world"]
Channels = Literal["rgb", "bgr"]
Mark = tuple[int, float, float]
"""A frame, counted from 0, and a pixel's x and y."""
Floor = Literal["auto"] | Sequence[Mark] | None
Scale = tuple[Mark, Mark, float] | None

_MOST_CHANNELS = 4
_MOST_ANCHORS = 16
_SIDES = range(64, 8193)
_process: list[int] = []
"""The one in which the first session started its libraries' threads."""


def _start_session(options: dict[str, Any]) -> _core.Session:
    if not _process:
        _process.append(os.getpid())
    if _process[0] != os.getpid():
        raise RuntimeError('orrery was used before this process was forked. Use multiprocessing.get_context("spawn")')
    return _core.Session(options)


def _world(floor: Floor = None, origin: Mark | None = None, scale: Scale = None) -> dict[str, Any]:
    marks = [] if floor is None or isinstance(floor, str) else list(floor)
    if floor is not None and not (floor == "auto" if isinstance(floor, str) else len(marks) in (1, 3)):
        raise ValueError('floor must be "auto", or a list of one (frame, x, y) or three')
    if scale is not None and (len(scale) != 3 or not 1e-6 <= scale[2] <= 1e6):
        raise ValueError("scale must be two points and their distance, which is from 1e-6 to 1e6")
    return {
        "level": floor is not None,
        "floor": _marks("floor", marks),
        "origin": _marks("origin", [] if origin is None else [origin]),
        "scale": _marks("scale", [] if scale is None else scale[:2]),
        "metres": 1.0 if scale is None else float(scale[2]),
    }


def _marks(name: str, marks: Sequence[Any]) -> list[Mark]:
    try:
        places = [(int(frame), float(x), float(y)) for frame, x, y in marks]
    except (TypeError, ValueError):
        raise ValueError(f"each point of {name} must be (frame, x, y)") from None
    if not all(0 <= frame < 1 << 62 for frame, _, _ in places):
        raise ValueError(f"the frames of {name} are counted from 0")
    return places


def _options(
    camera: Camera | Path | None, fov: float | None, targets: Sequence[Path], mask: Path | None, track: Track, seed: int
) -> dict[str, Any]:
    if camera is not None and fov is not None:
        raise ValueError("give camera or fov, not both")
    if fov is not None and not 1 <= fov <= 170:
        raise ValueError("fov must be from 1 to 170 degrees")
    if isinstance(targets, str):
        raise TypeError("targets must be a list")
    if not 0 <= operator.index(seed) < 1 << 64:
        raise ValueError("seed must be from 0 to 2**64 - 1")
    return {
        "camera": camera if isinstance(camera, Camera) else None,
        "camera_file": b"" if camera is None or isinstance(camera, Camera) else os.fsencode(camera),
        "fov": None if fov is None else float(fov),
        "targets": [os.fsencode(target) for target in targets],
        "mask": os.fsencode(mask or ""),
        "track": index_in(Track, "track", track),
        "seed": int(seed),
        "source": b"the frame",
        "size": None,
        "fps": None,
        "anchors": [],
        "world": _world(),
    }


def _track_file(path: Path, options: dict[str, Any], backend: Backend, max_frames: int | None) -> _core.Session:
    if max_frames is not None and max_frames < 1:
        raise ValueError("max_frames must be at least 1")
    if options["fps"] is not None and not 0 < options["fps"] < math.inf:
        raise ValueError("fps must be above zero")
    if options["fps"] is not None and os.path.isfile(path):
        raise ValueError("fps is for a folder: a video has its own")
    name = os.fsencode(path)
    if b"://" not in name:
        os.stat(path)  # For Python's own FileNotFoundError.
        name = os.path.join(b".", name) if name.isdigit() or name == b"-" else name
    session = _start_session(options | {"source": name, "card": choose_card(backend, [], prefer_cuda=True)})
    session.track_source(max_frames)
    return session


def _stitch(session: _core.Session, projection: Projection, width: int | None) -> Panorama:
    made = session.stitch(index_in(Projection, "projection", projection), 0 if width is None else width)
    if made is None:
        raise RuntimeError("there is no panorama: no view of the scene was tracked")
    return Panorama(*made)


def solve(
    path: Path,
    *,
    camera: Camera | Path | None = None,
    fov: float | None = None,
    targets: Sequence[Path] = (),
    mask: Path | None = None,
    anchors: Sequence[Mark] = (),
    floor: Floor = None,
    origin: Mark | None = None,
    scale: Scale = None,
    track: Track = "auto",
    fps: float | None = None,
    max_frames: int | None = None,
    seed: int = 0,
    backend: Backend = "auto",
) -> Solution:
    """Solves a video or a folder of images, as `orrery PATH --final-log` does."""
    if len(anchors) > _MOST_ANCHORS:
        raise ValueError(f"there can be at most {_MOST_ANCHORS} anchors")
    world = _world(floor, origin, scale)
    options = _options(camera, fov, targets, mask, track, seed)
    options |= {"fps": None if fps is None else float(fps), "anchors": _marks("anchors", anchors), "world": world}
    solution = Solution.from_fields(_track_file(path, options, backend, max_frames).solve(world))
    for frame, _, _ in options["anchors"]:
        if frame >= len(solution.frames):
            raise ValueError(f"an anchor names frame {frame}, and the last was {len(solution.frames) - 1}")
    return solution


def stitch(
    path: Path,
    *,
    projection: Projection = "sphere",
    width: int | None = None,
    camera: Camera | Path | None = None,
    fov: float | None = None,
    mask: Path | None = None,
    max_frames: int | None = None,
    seed: int = 0,
    backend: Backend = "auto",
) -> Panorama:
    """Stitches a video or a folder of photos, as `orrery PATH --panorama` does.

    `width` is that of a full turn. By default the panorama is as detailed as its source.
    """
    index_in(Projection, "projection", projection)
    most_photos = sys.maxsize if max_frames is None else operator.index(max_frames)
    options = _options(camera, fov, (), mask, "auto", seed) | {"most_photos": most_photos}
    return _stitch(_track_file(path, options, backend, max_frames), projection, width)


class Tracker:
    """Tracks frames one by one. The first sets their size, and the card if it lies on one."""

    def __init__(
        self,
        *,
        camera: Camera | Path | None = None,
        fov: float | None = None,
        targets: Sequence[Path] = (),
        mask: Path | None = None,
        track: Track = "auto",
        channels: Channels = "rgb",
        fps: float = 30,
        seed: int = 0,
        backend: Backend = "auto",
    ) -> None:
        index_in(Backend, "backend", backend)
        if not 0 < fps < math.inf:
            raise ValueError("fps must be above zero")
        self._options = _options(camera, fov, targets, mask, track, seed)
        self._colours = (2, 1, 0) if index_in(Channels, "channels", channels) else (0, 1, 2)
        self._backend, self._step = backend, 1 / fps
        self._session: _core.Session | None = None
        self._next_time = 0.0
        self._turn = threading.Lock()

    def track(self, frame: Array, time: float | None = None) -> Frame:
        """Takes uint8 as (H, W), (H, W, C) or (C, H, W), with any strides. `time` is in seconds, or else by `fps`."""
        shape = shape_of(frame)
        axes = (0, 1, -1) if len(shape) == 2 else (0, 1, 2) if shape and shape[-1] <= _MOST_CHANNELS else (1, 2, 0)
        count = shape[axes[2]] if len(shape) == 3 else 1
        if len(shape) not in (2, 3) or count not in (1, 3, 4):
            raise ValueError(f"a frame must be (H, W), or have 1, 3 or 4 channels first or last, and is {shape}")
        with self._turn:
            session = self._session or self._start(frame, (shape[axes[1]], shape[axes[0]]))
            seconds = self._next_time if time is None else time
            line = session.track(lend(frame), axes, self._colours if count > 1 else (0, 0, 0), seconds)
            self._session, self._next_time = session, seconds + self._step
        return Frame.from_log(line)

    def _start(self, frame: Array, size: tuple[int, int]) -> _core.Session:
        if not all(side in _SIDES for side in size):
            raise ValueError(
                f"the frame is {size[0]}x{size[1]}, and each side must be from {_SIDES[0]} to {_SIDES[-1]}"
            )
        return _start_session(
            self._options | {"size": size, "card": choose_card(self._backend, [frame], prefer_cuda=True)}
        )

    def _started(self) -> _core.Session:
        if self._session is None:
            raise RuntimeError("no frame has been tracked")
        return self._session

    def place_anchor(self, index: int, x: float, y: float) -> bool:
        """On the surface that the last frame shows at this pixel. False if the scene was not tracked in that frame."""
        return self._started().place_anchor(index, x, y)

    def solve(self, *, floor: Floor = None, origin: Mark | None = None, scale: Scale = None) -> Solution:
        """Solves all frames so far anew. Tracking can go on afterwards."""
        return Solution.from_fields(self._started().solve(_world(floor, origin, scale)))

    def stitch(self, *, projection: Projection = "sphere", width: int | None = None) -> Panorama:
        """The panorama of the frames so far. `width` is that of a full turn."""
        return _stitch(self._started(), projection, width)
