"""--floor, --origin and --scale, against the truth."""

import numpy as np
import pytest
from conftest import column
from film import Film, to_matrix

FILM = Film()
ONE, OTHER = (2, 90, 200), (30, 320, 170)
METRES = np.linalg.norm(FILM.point(*ONE) - FILM.point(*OTHER))


def mark(place):
    return "{}:{},{}".format(*place)


def worst_tilt_degrees(log, up=(0, -1, 0)):
    found = np.array([to_matrix(line["orientation"]).T @ (0, -1, 0) for line in log])
    true = np.array([FILM.pose(frame)[0].T @ up for frame in range(FILM.frames)])
    return np.degrees(np.linalg.norm(found - true, axis=1).max())


def test_the_logs_keep_the_first_camera_as_the_world_unless_asked(program, walk):
    assert program.final_log(walk)[0]["orientation"] == pytest.approx([0, 0, 0, 1], abs=1e-4)
    log = program.final_log(walk, "--floor", "auto")
    assert worst_tilt_degrees(log) < 1
    assert np.array(log[0]["position"])[[0, 2]] == pytest.approx(0, abs=1e-4)
    assert not log[-1]["metric"]


def test_all_outputs_get_the_origin_and_the_metres(program, walk):
    choice = ["--origin", mark(ONE), "--scale", mark(ONE), mark(OTHER), METRES, "--anchor", mark(ONE)]
    log = program.final_log(walk, *choice, "--trajectory", "path.tum", "--export-colmap", "model")
    true = np.array([FILM.pose(frame)[1] for frame in range(FILM.frames)]) - FILM.point(*ONE)
    found = column(log, "position")
    assert found[:, 1] == pytest.approx(true[:, 1], abs=0.03)
    assert np.linalg.norm(found, axis=1) == pytest.approx(np.linalg.norm(true, axis=1), rel=0.015)
    assert log[-1]["metric"]
    assert log[-1]["anchors"][0]["position"] == pytest.approx([0, 0, 0], abs=0.01)
    assert np.loadtxt(program.folder / "path.tum")[:, 1:4] == pytest.approx(found)
    heights = np.loadtxt(program.folder / "model/sparse/0/points3D.txt", usecols=2)
    assert np.mean(abs(heights) < 0.03) > 0.4
    assert np.mean(heights > 0.1) < 0.01


@pytest.mark.parametrize("places", [[(18, 200, 30)], [(0, 200, 15), (18, 200, 70), (35, 220, 10)]])
def test_a_chosen_floor_replaces_the_one_that_was_found(program, walk, places):
    assert all(FILM.point(*place)[1] < -0.05 for place in places), "they are on the wall"
    log = program.final_log(walk, *(word for place in places for word in ("--floor", mark(place))))
    assert worst_tilt_degrees(log, up=(0, 0, -1)) < 4


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("--origin 3:400,10", 2, "outside the frame"),
        ("--origin middle", 2, "give a frame"),
        ("--floor 0:9,9 --floor 0:99,9", 2, "one pixel of the floor, or three"),
        ("--scale 0:9,9 0:99,9 0", 2, "not a number from"),
        ("--scale 0:9,9 0:99,9 1,5", 2, "not a number from"),
        ("--scale 0:9,9 0:99,9 1 --target builtin", 2, "width gives the scale"),
        ("--origin 0:9,9 --track rotation", 2, "needs its depth"),
        ("--origin 99:9,9", 1, "frame 99 was marked"),
        ("--scale 5:200,200 5:201,200 1", 1, "too close together"),
        ("--floor 5:100,200 --floor 5:200,200 --floor 5:300,200", 1, "one line"),
        ("--origin 0:200,200 --max-frames 1", 1, "only turns"),
    ],
)
def test_what_cannot_be_set_is_refused_and_the_path_is_kept(program, walk, arguments, status, cause):
    assert cause in program.run(walk, *arguments.split(), "--trajectory", "path.tum", status=status)
    assert (program.folder / "path.tum").exists() == (status == 1)
