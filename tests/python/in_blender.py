"""in_blender.py -- SCRIPT FRAME...: runs an exported script twice, and writes what Blender then has to report.json."""

import json
import os
import runpy
import sys

import bpy
from bpy_extras.object_utils import world_to_camera_view

script, *frames = sys.argv[sys.argv.index("--") + 1 :]
runpy.run_path(script)
bpy.ops.mesh.primitive_monkey_add(location=(0, 0, -1000))
catcher = next(own for own in bpy.data.objects if own.type == "MESH" and own.is_shadow_catcher)
copy = catcher.copy()
copy.hide_render, copy.is_shadow_catcher = True, False
bpy.context.scene.collection.objects.link(copy)
copy_name, parent_name = copy.name, copy.parent.name
first_count = len(bpy.data.objects)
runpy.run_path(script)
scene, objects = bpy.context.scene, bpy.data.objects
render = scene.render
points = [vertex.co.copy() for vertex in next(own for own in objects if own.name == "Points").data.vertices]
stands = [own for own in objects if own.type == "EMPTY" and own.parent is None]


def to_pixel(point):
    x, y, depth = world_to_camera_view(scene, scene.camera, point)
    return [x * render.resolution_x - 0.5, (1 - y) * render.resolution_y - 0.5, depth]


report = {
    "size": [render.resolution_x, render.resolution_y],
    "rate": render.fps / render.fps_base,
    "range": [scene.frame_start, scene.frame_end],
    "added_twice": len(objects) - first_count,
    "kept": "Suzanne" in objects and copy_name in objects,
    "copy_attached": objects[copy_name].parent == objects[parent_name],
    "points": [list(point) for point in points],
    "backgrounds": [own.clip.filepath for own in scene.camera.data.background_images],
    "catchers": sum(own.is_shadow_catcher for own in objects if own.type == "MESH"),
    "frames": {},
}
scene.cycles.samples = 4
for frame in frames:
    scene.frame_set(int(frame))
    report["frames"][frame] = {
        "points": [to_pixel(point) for point in points],
        "stands": [to_pixel(own.matrix_world.translation) for own in stands],
    }
    render.filepath = os.path.abspath(f"render-{frame}.png")
    bpy.ops.render.render(write_still=True)
with open("report.json", "w") as file:
    json.dump(report, file)
