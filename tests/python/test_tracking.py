"""The module's solve, stitch and Tracker, against the program."""

import os
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from conftest import BACKEND, column
from film import Film, read_image, turn

import orrery

FILM = Film()


@dataclass(frozen=True)
class Pan(Film):
    def pose(self, frame):
        return turn(1, 0.02 * frame - 0.4) @ turn(0, -0.3), np.array([0, -1.4, 0])


def test_solve_agrees_with_the_final_log(program, walk):
    solution = orrery.solve(walk, backend=BACKEND)
    log = program.final_log(walk)
    for rows, key in zip(
        (solution.times, solution.positions, solution.orientations, solution.focals),
        ("time", "position", "orientation", "focal"),
        strict=True,
    ):
        assert np.array_equal(rows, column(log, key))
    assert solution.camera.fx == pytest.approx(FILM.focal, rel=0.02)
    assert solution.points.shape == solution.colours.shape and len(solution.points) > 200
    assert solution.colours[:, 0].mean() > solution.colours[:, 2].mean()


def test_options_are_those_of_the_program(program, walk):
    calibration = FILM.write_calibration(program.folder / "cameras.txt")
    options = "--max-frames 25 --seed 3 --anchor 4:100,200 --origin 2:90,200 --scale 2:90,200 20:320,170 2.5"
    log = program.final_log(walk, "--camera", calibration, *options.split())
    for camera in (calibration, orrery.Camera.read(calibration)):
        solution = orrery.solve(
            walk,
            camera=camera,
            max_frames=25,
            seed=3,
            anchors=[(4, 100, 200)],
            origin=(2, 90, 200),
            scale=((2, 90, 200), (20, 320, 170), 2.5),
            backend=BACKEND,
        )
        assert np.array_equal(solution.positions, column(log, "position"))
        assert solution.frames[4].anchors[0].pixel == pytest.approx([100, 200], abs=0.01)


def test_frames_with_no_pose_are_nan_and_draw_a_warning(tmp_path):
    clip = Film(black=tuple(range(30, 36))).write(tmp_path / "clip.mp4")
    with pytest.warns(RuntimeWarning, match="6 frames have no final pose"):
        solution = orrery.solve(clip, backend=BACKEND)
    for rows in (solution.positions, solution.orientations, solution.focals):
        assert np.isnan(rows[30:]).all() and np.isfinite(rows[:30]).all()
    assert solution.times[-1] == pytest.approx(35 / 30)
    assert solution.frames[-1].reason


def track_all(frames, **options):
    tracker = orrery.Tracker(backend=BACKEND, **options)
    return np.array([tracker.track(frame).position for frame in frames]), tracker


@pytest.fixture(scope="module")
def pictures():
    return [FILM.picture(frame) for frame in range(16)]


def test_every_layout_of_a_frame_tracks_alike(pictures):
    live, tracker = track_all(pictures)
    way = FILM.pose(0)[0].T @ (FILM.pose(15)[1] - FILM.pose(0)[1])
    found = tracker.solve().positions[-1]
    assert found / np.linalg.norm(found) == pytest.approx(way / np.linalg.norm(way), abs=0.06)
    assert np.linalg.norm(live[-1]) > 0
    assert tracker.place_anchor(0, 100, 200)
    assert tracker.track(FILM.picture(16)).anchors[0].pixel == pytest.approx([100, 200], abs=8)
    for change, channels in [
        (lambda rgb: rgb[..., ::-1].copy(), "bgr"),
        (lambda rgb: rgb.transpose(2, 0, 1).copy(), "rgb"),
        (lambda rgb: np.pad(rgb, ((0, 0), (0, 7), (0, 1)))[:, :-7], "rgb"),
        (lambda rgb: rgb[::-1].copy()[::-1], "rgb"),
    ]:
        assert np.array_equal(track_all(map(change, pictures), channels=channels)[0], live)
    grey = [rgb[..., 0] for rgb in pictures]
    assert np.array_equal(track_all(grey)[0], track_all(np.dstack([own] * 3) for own in grey)[0])


@pytest.mark.skipif(BACKEND != "cuda", reason="it needs a card")
def test_a_tensor_is_tracked_on_its_card_after_the_work_of_its_stream(pictures):
    torch = pytest.importorskip("torch")
    tensors = [torch.from_numpy(rgb).cuda().permute(2, 0, 1).contiguous() for rgb in pictures]
    torch.cuda.synchronize()

    def late(tensor):
        made = torch.zeros_like(tensor)
        torch.cuda._sleep(20_000_000)
        return made.copy_(tensor)

    with torch.cuda.stream(torch.cuda.Stream()):
        assert np.array_equal(track_all(map(late, tensors))[0], track_all(pictures)[0])
    with pytest.raises(ValueError, match="CUDA back end"):
        orrery.Tracker(backend="cpu").track(tensors[0])


def test_stitch_agrees_with_the_program(program):
    pan = Pan(frames=30)
    clip = pan.write(program.folder / "pan.mp4")
    panorama = orrery.stitch(clip, width=1024, backend=BACKEND)
    program.run(clip, "--panorama", "pan.png", "--panorama-width", 1024)
    height, width, _ = panorama.rgba.shape
    assert np.array_equal(panorama.rgba[..., :3], read_image(program.folder / "pan.png", (width, height)))
    fed = track_all(map(pan.picture, range(pan.frames)))[1].stitch(width=1024)
    assert fed.rgba.shape[1] == pytest.approx(width, rel=0.05)


def test_a_folder_is_stitched_as_the_program_does_it(program):
    clip = Pan(frames=30).write(program.folder / "pan.mp4")
    folder = program.folder / "photos"
    folder.mkdir()
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", clip, "-vf", "framestep=7", "-vsync", "0", folder / "%d.png"], check=True
    )
    panorama = orrery.stitch(folder, backend=BACKEND)
    program.run(folder, "--panorama", "set.png")
    height, width, _ = panorama.rgba.shape
    assert width < panorama.turn_width
    assert np.array_equal(panorama.rgba[..., :3], read_image(program.folder / "set.png", (width, height)))


def test_bad_input_raises_and_the_tracker_goes_on(tmp_path, walk, pictures):
    (tmp_path / "text.mp4").write_text("no video")
    tracker = orrery.Tracker(backend=BACKEND)
    with pytest.raises(RuntimeError, match="no frame"):
        tracker.solve()
    tracker.track(pictures[0])
    for kind, cause, call in [
        (FileNotFoundError, "missing.mp4", lambda: orrery.solve(tmp_path / "missing.mp4")),
        (OSError, "text.mp4", lambda: orrery.solve(tmp_path / "text.mp4")),
        (OSError, "none.yml", lambda: orrery.solve(walk, camera="none.yml")),
        (ValueError, "backend must be", lambda: orrery.solve(walk, backend="gpu")),
        (ValueError, "outside the frame", lambda: orrery.solve(walk, origin=(0, 900, 0))),
        (ValueError, "floor must be", lambda: orrery.solve(walk, floor="level")),
        (ValueError, "size", lambda: orrery.solve(walk, camera=orrery.Camera(640, 480, 500, 500, 320, 240))),
        (ValueError, "two points", lambda: orrery.solve(walk, scale=((0, 1, 1), (0, 9, 9)))),
        (ValueError, "counted from 0", lambda: orrery.solve(walk, anchors=np.array([(-1, 9, 9)]))),
        (ValueError, "at most 16", lambda: orrery.solve(walk, anchors=[(0, 9, 9)] * 17)),
        (ValueError, "for a folder", lambda: orrery.solve(walk, fps=10)),
        (TypeError, "integer", lambda: orrery.solve(walk, seed=1.5)),
        (ValueError, "from 64", lambda: orrery.Tracker().track(np.zeros((16, 16, 3), np.uint8))),
        (ValueError, "uint8", lambda: tracker.track(pictures[1].astype(np.float32))),
        (ValueError, "the first was 400x240", lambda: tracker.track(pictures[1][:100])),
        (ValueError, "channels", lambda: tracker.track(pictures[1][..., :2])),
        (ValueError, "not finite", lambda: tracker.track(pictures[1], float("nan"))),
        (ValueError, "outside the frame", lambda: tracker.place_anchor(0, -5, 0)),
        (RuntimeError, "only turns", lambda: tracker.solve(origin=(0, 100, 100))),
    ]:
        with pytest.raises(kind, match=cause):
            call()
    assert tracker.track(pictures[1]).number == 1


def test_other_threads_run_while_it_solves(tmp_path):
    """A thread of this process feeds the pipe, so it would wait for ever if the GIL were held."""
    stream = Film(frames=12).write(tmp_path / "clip.mkv").read_bytes()
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=(stream,), daemon=True).start()
    assert len(orrery.solve(tmp_path / "pipe", backend=BACKEND).times) == 12


def test_ctrl_c_ends_the_solve_of_an_endless_stream(walk):
    loop = ["ffmpeg", "-v", "quiet", "-stream_loop", "-1", "-i", walk, "-c", "copy", "-f", "nut", "-"]
    code = "import orrery, os, threading; threading.Timer(1, os.kill, (os.getpid(), 2)).start()\n"
    code += "orrery.solve('/dev/stdin')"
    with subprocess.Popen(loop, stdout=subprocess.PIPE) as feeder:
        done = subprocess.run(
            [sys.executable, "-c", code],
            stdin=feeder.stdout,
            capture_output=True,
            timeout=120,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        feeder.kill()
    assert b"KeyboardInterrupt" in done.stderr


def test_a_forked_process_is_told_and_a_daemon_thread_lets_python_exit(walk):
    code = f"""
import orrery, os, threading, time
solve = lambda: orrery.solve({str(walk)!r}, backend="cpu")
solve()
if os.fork() == 0:
    try:
        solve()
    except RuntimeError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
def spin(work):
    while True:
        work()
for work in (solve, lambda: orrery.svd3x3([[[1, 0, 0]] * 3])):
    threading.Thread(target=spin, args=(work,), daemon=True).start()
time.sleep(0.3)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert "spawn" in done.stdout


def test_it_has_types_and_needs_no_vulkan():
    folder = Path(orrery.__file__).parent
    assert (folder / "py.typed").exists() and (folder / "_core.pyi").exists()
    needed = subprocess.check_output(["readelf", "--dynamic", orrery._core.__file__], text=True)
    assert "libavcodec" in needed
    assert not any(name in needed for name in ("vulkan", "glfw", "libX11", "libcuda"))
