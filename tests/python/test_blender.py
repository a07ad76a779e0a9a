"""The exported script, in real Blender. ORRERY_TEST_BPY names a Python that has the module bpy, to use in its place."""

import base64
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from film import Film, read_image, to_matrix

BPY = os.environ.get("ORRERY_TEST_BPY")
BLENDER = [BPY] if BPY else ["blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python"]
FRAMES = (0, 18, 35)


def build(folder, script="shot.py", frames=FRAMES):
    command = [*BLENDER, Path(__file__).with_name("in_blender.py"), "--", folder / script]
    done = subprocess.run([*command, *(str(frame + 1) for frame in frames)], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads((folder / "report.json").read_text())


def write_card(path):
    """A flat, unlit, green square."""
    corners = np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, -1), (1, 0, -1), (-1, 0, 1), (1, 0, 1)], np.float32)
    uri = "data:application/octet-stream;base64," + base64.b64encode(corners.tobytes()).decode()
    green = {"pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1]}, "extensions": {"KHR_materials_unlit": {}}}
    scene = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [green],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 72}],
        "buffers": [{"byteLength": 72, "uri": uri}],
    }
    path.write_text(json.dumps(scene))
    return path


def green_part(picture):
    return picture[..., 1] - picture[..., 0] > 90


def check_footage(folder, film, frame):
    """Away from the model, the render is the frame of that number."""
    misses = abs(read_image(folder / f"render-{frame + 1}.png", film.size) - film.picture(frame))
    assert np.median(misses) < 3


@pytest.mark.parametrize(
    ("film", "calibrated"),
    [
        (Film(rate="30000/1001"), False),
        (Film(size=(240, 400), off_centre=(7, -11), fy_over_fx=1.04), True),
        (Film(zoom=1.6), False),
    ],
    ids=["29.97", "portrait", "zoom"],
)
def test_the_camera_projects_the_points_as_orrery_does(program, film, calibrated):
    clip = film.write(program.folder / "clip.mp4")
    camera = ["--camera", film.write_calibration(program.folder / "cameras.txt")] if calibrated else []
    log = program.final_log(clip, *camera, "--floor", "auto", "--anchor", "18:140,190", "--export-blender", "shot.py")
    report = build(program.folder)
    assert report["size"] == list(film.size)
    assert report["rate"] == pytest.approx(30000 / 1001 if "/" in film.rate else 30, rel=1e-6)
    assert (report["range"], report["catchers"], report["added_twice"]) == ([1, 36], 1, 0)
    assert report["kept"]
    assert report["copy_attached"]
    assert report["backgrounds"] == [str(clip)]
    assert log[-1]["focal"] / log[0]["focal"] == pytest.approx(film.zoom, rel=0.03)
    points = np.array(report["points"])[:, [0, 2, 1]] * (1, -1, 1)
    for frame in FRAMES:
        line, seen = log[frame], report["frames"][str(frame + 1)]
        in_camera = (points - line["position"]) @ to_matrix(line["orientation"])
        pixels = in_camera[:, :2] / in_camera[:, 2:] * line["focal"] * (1, film.fy_over_fx) + film.centre
        shown = ((pixels > 0) & (pixels < film.size)).all(axis=1)
        assert shown.sum() > 50
        assert abs(np.array(seen["points"])[shown, :2] - pixels[shown]).max() < 0.05
        check_footage(program.folder, film, frame)
    assert report["frames"]["19"]["stands"][0][:2] == pytest.approx([140, 190], abs=0.05)


@pytest.mark.parametrize("film", [Film(k1=-0.2), Film(k1=0.1, readout=0.8, shake=0.06)], ids=["barrel", "shutter"])
def test_the_st_map_puts_the_model_where_orrery_draws_it(program, film):
    clip, card = film.write(program.folder / "clip.mp4"), write_card(program.folder / "card.gltf")
    program.run(
        clip,
        "--anchor",
        "19:320,195",
        "--model",
        card,
        "--no-shadow",
        "--frames",
        "drawn",
        "--export-blender",
        "shot.py",
    )
    report = build(program.folder, frames=(13, 19))
    assert report["backgrounds"] == [str(program.folder / "shot_files/plates/000001.jpg")]
    assert len(list((program.folder / "shot_files/st-maps").iterdir())) == (36 if film.readout else 1)
    slack = 1 if film.readout else 0.4  # Orrery draws a rolling shutter as one shear.
    for frame in (13, 19):
        rendered = green_part(read_image(program.folder / f"render-{frame + 1}.png", film.size))
        drawn = green_part(read_image(program.folder / f"drawn/{frame:06}.png", film.size))
        assert drawn.sum() > 1000
        assert (rendered & drawn).sum() / (rendered | drawn).sum() > 0.93
        assert np.argwhere(rendered).mean(axis=0) == pytest.approx(np.argwhere(drawn).mean(axis=0), abs=slack)
        check_footage(program.folder, film, frame)
    plate = read_image(program.folder / "shot_files/plates/000020.jpg", film.size)
    st_map = read_image(program.folder / f"shot_files/st-maps/{20 if film.readout else 1:06}.png", film.size, np.uint16)
    columns, rows = (st_map[..., 0] / 65535 * film.size[0]), ((1 - st_map[..., 1] / 65535) * film.size[1])
    through_map = plate[rows.astype(int), columns.astype(int)]
    assert abs(through_map - film.picture(19)).mean() < 0.3 * abs(plate - film.picture(19)).mean()


def test_a_target_that_moves_against_the_world_is_keyed(program):
    film, frames = Film(size=(640, 360), focal=500), 12
    for name, seed in (("still", 1), ("moved", 2)):
        blots = (
            f"nullsrc=s=20x16,geq=lum='mod(sin(X*12.9+Y*78.2+{seed})*43758+43758,1)*255':cb=128:cr=128,scale=200:160"
        )
        subprocess.run(
            ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", blots, "-frames:v", "1", f"{name}.png"],
            cwd=program.folder,
            check=True,
        )
    layers = "color=gray:640x360:r=30[a];[a][0]overlay=60:100[b];[b][1]overlay=340+4*n:100"
    inputs = ["-i", "still.png", "-i", "moved.png", "-filter_complex", layers, "-frames:v", str(frames)]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, "-crf", "10", "clip.mp4"], cwd=program.folder, check=True)
    calibration = film.write_calibration(program.folder / "cameras.txt")
    log = program.final_log(
        "clip.mp4",
        "--camera",
        calibration,
        "--target",
        "still.png",
        "--target",
        "moved.png",
        "--export-blender",
        "shot.py",
    )
    report = build(program.folder, frames=(2, frames - 1))
    for frame in (2, frames - 1):
        centres = [np.mean(target["corners"], axis=0) for target in log[frame]["targets"]]
        assert len(centres) == 2
        assert np.array(report["frames"][str(frame + 1)]["stands"])[:, :2] == pytest.approx(np.array(centres), abs=0.5)


def test_a_catcher_on_the_floor_does_not_hide_a_model_below_it(program):
    class Step(Film):
        """The far part of the floor lies lower."""

        def point(self, frame, x, y):
            point, eye = super().point(frame, x, y), self.pose(frame)[1]
            return np.where(point[..., 2:] > 1.7, eye + 1.3 * (point - eye), point)

    film = Step()
    clip, card = film.write(program.folder / "clip.mp4"), write_card(program.folder / "card.gltf")
    anchors = ["--anchor", "18:200,215", "--anchor", "18:200,135"]
    program.run(clip, *anchors, "--model", card, "--no-shadow", "--frames", "drawn", "--export-blender", "shot.py")
    build(program.folder, frames=(18,))
    rendered, drawn = (
        green_part(read_image(program.folder / name, film.size)) for name in ("render-19.png", "drawn/000018.png")
    )
    assert drawn[:165].sum() > 1000
    assert rendered[drawn].mean() > 0.95


@pytest.mark.parametrize(
    "making",
    ["-c copy -live 1", "-ss 0.2 -c copy -copyinkf", "-map 0 -map 0 -c copy"],
    ids=["no length", "no keyframe", "two videos"],
)
def test_a_video_that_blender_would_misread_gets_its_frames(program, making):
    Film(frames=16).write(program.folder / "whole.mp4", "-g", "8", "-bf", "0")
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", "whole.mp4", *making.split(), "clip.mkv"], cwd=program.folder, check=True
    )
    program.run("clip.mkv", "--export-blender", "shot.py")
    assert (program.folder / "shot_files/frames/000001.jpg").exists()


def test_a_turned_clip_gets_its_frames_and_the_shot_can_be_moved(program):
    film = Film(size=(240, 400), black=(34, 35))
    stored = film.write(program.folder / "stored.mp4", "-vf", "transpose=clock")
    clip = program.folder / "turned.mp4"
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", stored, "-c", "copy", "-metadata:s:v", "rotate=90", clip], check=True
    )
    (program.folder / "here").mkdir()
    program.run(clip, "--anchor", "33:120,300", "--export-blender", "here/shot.py")
    moved = Path(shutil.move(program.folder / "here", program.folder / "there"))
    report = build(moved, frames=(18, 35))
    assert report["backgrounds"] == [str(moved / "shot_files/frames/000001.jpg")]
    check_footage(moved, film, 18)
    assert read_image(moved / "render-36.png", film.size).max() < 8, "a frame with no pose gets no model"
    heights = np.array(report["points"])[:, 2]
    assert np.mean(abs(heights) < 0.01) > 0.4, "it is level by default"


def test_names_stay_text_and_other_files_are_kept(program, walk):
    name = "a\"'); raise SystemExit(3) #\né😀{0}"
    clip = shutil.copy(walk, program.folder / f"{name}.mp4")
    for _ in range(2):
        program.run(clip, "--export-blender", f"{name}.py")
    assert build(program.folder, f"{name}.py", frames=())["backgrounds"] == [str(clip)]
    (program.folder / "mine.py").write_text("print(1)\n")
    assert "--overwrite" in program.run(clip, "--export-blender", "mine.py", status=1)
    assert "in the folder of" in program.run(clip, "--export-blender", "a.py", "--frames", "a_files/plates", status=1)
    assert "backslash" in program.run(clip, "--export-blender", "a\\b.py", status=1)
    assert ".py" in program.run(clip, "--export-blender", "shot.blend", status=2)
