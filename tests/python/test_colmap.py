"""The COLMAP export, as COLMAP's own library reads it."""

import shutil
from dataclasses import replace

import numpy as np
import pycolmap
import pytest
from film import Film, read_image


def read(folder, form):
    model = pycolmap.Reconstruction()
    getattr(model, f"read_{form}")(str(folder / "sparse/0"))
    model.update_point_3d_errors()
    return model


def test_the_default_is_a_centred_pinhole_whose_images_show_what_it_projects(program):
    film = Film(k1=-0.2, off_centre=(9, -6))
    clip, calibration = film.write(program.folder / "clip.mp4"), film.write_calibration(program.folder / "cameras.txt")
    program.run(clip, "--camera", calibration, "--export-colmap", "model", "--colmap-images", 12)
    text, binary = (read(program.folder / "model", form) for form in ("text", "binary"))
    assert text.num_points3D() == binary.num_points3D() > 200
    assert text.num_images() == binary.num_images() == 12
    assert binary.compute_mean_reprojection_error() < 0.2
    assert text.compute_mean_reprojection_error() == pytest.approx(binary.compute_mean_reprojection_error(), abs=1e-3)
    (camera,) = binary.cameras.values()
    assert (camera.model.name, *camera.params[2:]) == ("PINHOLE", 200, 120)
    pinhole = replace(film, k1=0, off_centre=(0, 0), focal=camera.params[0])
    for name in (binary.images[1].name, binary.images[12].name):
        misses = abs(read_image(program.folder / "model/images" / name, film.size) - pinhole.picture(int(name[:6])))
        assert misses.mean() < 4
        assert max(misses[[0, -1]].mean(), misses[:, [0, -1]].mean()) < 6, "the edges show the scene too"

    program.run(clip, "--camera", calibration, "--export-colmap", "model", "--colmap-raw")
    raw = read(program.folder / "model", "binary")
    assert raw.cameras[1].model.name == "OPENCV"
    assert raw.compute_mean_reprojection_error() < 0.2
    assert abs(read_image(program.folder / "model/images/000020.jpg", film.size) - film.picture(20)).mean() < 3


def test_a_rolling_shutter_is_taken_out(program):
    film = Film(readout=0.8, shake=0.06)
    program.run(film.write(program.folder / "clip.mp4"), "--export-colmap", "model")
    model = read(program.folder / "model", "binary")
    assert model.compute_mean_reprojection_error() < 0.25
    focal = model.cameras[1].params[0]
    plate = read_image(program.folder / "model/images/000019.jpg", film.size)
    without, rolled = (replace(film, readout=readout, focal=focal).picture(19) for readout in (0, film.readout))
    assert abs(plate - without).mean() < 0.5 * abs(plate - rolled).mean()


def test_the_frames_are_sharp_and_evenly_spread(program):
    sharp = range(1, 36, 3)
    film = Film(blurred=tuple(set(range(36)) - set(sharp)))
    program.run(film.write(program.folder / "clip.mp4"), "--export-colmap", "model", "--colmap-images", 6)
    chosen = sorted(int(path.stem) for path in (program.folder / "model/images").iterdir())
    assert len(chosen) == 6
    assert set(chosen) <= set(sharp)
    assert set(np.diff(chosen)) <= {3, 6, 9}


def test_a_binary_model_that_another_program_changed_is_kept(program, walk):
    arguments = walk, "--export-colmap", "model", "--colmap-images", 5
    program.run(*arguments)
    model = read(program.folder / "model", "binary")
    model.delete_point3D(1)
    model.write_binary(str(program.folder))
    shutil.copy(program.folder / "points3D.bin", program.folder / "model/sparse/0")
    assert "points3D.bin: it is not part of a model that Orrery wrote" in program.run(*arguments, status=1)
