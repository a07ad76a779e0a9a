"""Builds a tracked shot in the current scene of Blender 3.4 or newer. A second run replaces what the first made."""

import os
from typing import Any, NamedTuple

import bpy
from mathutils import Color, Quaternion, Vector

Vector3 = tuple[float, float, float]
Rotation = tuple[float, float, float, float]

NAME = "Orrery"
SENSOR_MM = 36.0


class Stand(NamedTuple):
    """A target or an anchor. Its Z points out of the surface."""

    name: str
    location: Vector3
    rotation: Rotation
    width: float
    model: bytes
    path: list[tuple[int, Vector3, Rotation]]  # If it moves.


class Shot(NamedTuple):
    """Files are named from `folder`. The centre of the top left pixel is (0, 0)."""

    size: tuple[int, int]
    principal_point: tuple[float, float]
    fy_over_fx: float
    rate: float
    frames: int
    folder: bytes
    footage: bytes
    plates: bytes
    st_map: bytes
    st_map_varies: bool
    stands: list[Stand]
    keys: list[tuple[int, Vector3, Rotation, float]]  # With the focal length in pixels.
    points: list[tuple[float, float, float, int, int, int]]


def find(shot: Shot, name: bytes) -> str:
    """The folder is looked for beside this script, and then where it was written."""
    written = os.fsdecode(shot.folder)
    beside = os.path.join(os.path.dirname(os.path.abspath(globals().get("__file__", ""))), os.path.basename(written))
    paths = [os.path.join(folder, os.fsdecode(name)) for folder in (beside, written)]
    for path in paths:
        if os.path.exists(path):
            return os.path.realpath(path)
    raise FileNotFoundError(f"a file of the shot is missing: {os.path.normpath(paths[1])}")


def clear(scene: Any) -> list[tuple[Any, str, Any]]:
    """Removes the objects that an earlier run marked with their names. A user's copy has the mark, but another name.

    Returns their children that stay, each with its parent's name and its offset from that.
    """
    old = [made for made in scene.objects if made.get(NAME) == made.name]
    orphans = [
        (child, made.name, child.matrix_parent_inverse.copy())
        for made in old
        for child in made.children
        if child not in old
    ]
    bpy.data.batch_remove([*old, *(made.data for made in old if made.data and made.data.users == 1)])
    if not bpy.data.filepath and set(scene.objects.keys()) == {"Camera", "Cube", "Light"}:
        for unused in scene.objects:
            unused.hide_render = unused.hide_viewport = True
    return orphans


def adopt(made: Any) -> None:
    scene = bpy.context.scene
    collection = next((child for child in scene.collection.children_recursive if child.get(NAME)), None)
    if collection is None:
        collection = bpy.data.collections.new(NAME)
        collection[NAME] = True
        scene.collection.children.link(collection)
    for other in made.users_collection:
        other.objects.unlink(made)
    collection.objects.link(made)
    made[NAME] = made.name


def add_object(name: str, data: Any = None, parent: Any = None) -> Any:
    made = bpy.data.objects.new(name, data)
    made.parent = parent
    made.rotation_mode = "QUATERNION"
    adopt(made)
    return made


def curves_of(action: Any) -> list[Any]:
    if bpy.app.version < (4, 4):
        return list(action.fcurves)
    bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
    return [curve for bag in bags for curve in bag.fcurves]


def animate(owner: Any, path: str, keys: list[tuple[int, Any]]) -> None:
    """Each value is a sequence. Where the next frame has no key, the value is held."""
    owner.keyframe_insert(path, frame=keys[0][0])
    frames = {frame for frame, _ in keys}
    for curve in curves_of(owner.animation_data.action):
        if curve.data_path != path:
            continue
        curve.keyframe_points.add(len(keys) - 1)
        for point, (frame, value) in zip(curve.keyframe_points, keys):  # noqa: B905
            point.co = (frame, value[curve.array_index])
            point.interpolation = "LINEAR" if frame + 1 in frames else "CONSTANT"
        curve.update()


def animate_pose(owner: Any, keys: list[tuple[int, Vector3, Rotation]]) -> None:
    rotations = [Quaternion(key[2]) for key in keys]
    for i in range(1, len(rotations)):
        if rotations[i].dot(rotations[i - 1]) < 0:  # Motion blur would go the long way round.
            rotations[i].negate()
    animate(owner, "location", [(key[0], key[1]) for key in keys])
    animate(owner, "rotation_quaternion", [(key[0], rotations[i]) for i, key in enumerate(keys)])


def set_up_rendering(scene: Any, shot: Shot) -> None:
    render = scene.render
    render.resolution_x, render.resolution_y = shot.size
    render.resolution_percentage = 100
    render.pixel_aspect_x, render.pixel_aspect_y = max(shot.fy_over_fx, 1), max(1 / shot.fy_over_fx, 1)
    render.fps = max(round(shot.rate), 1)
    render.fps_base = 1  # Until the models are in: some versions of the importer ignore it.
    scene.frame_start, scene.frame_end = 1, shot.frames
    render.engine = "CYCLES"  # No other has shadow catchers.
    render.film_transparent = True
    scene.cycles.samples = 64
    scene.cycles.use_denoising = False  # Debian's Blender cannot.
    scene.view_settings.view_transform = "Standard"  # So the footage keeps its colours.


def add_camera(scene: Any, shot: Shot) -> Any:
    width, height = shot.size
    lens = bpy.data.cameras.new("Tracked camera")
    lens.sensor_fit, lens.sensor_width = "HORIZONTAL", SENSOR_MM
    lens.clip_start, lens.clip_end = 0.01, 1e4
    scene.camera = camera = add_object(lens.name, lens)
    shift_x = ((width - 1) / 2 - shot.principal_point[0]) / width
    shift_y = (shot.principal_point[1] - (height - 1) / 2) / (width * shot.fy_over_fx)
    animate_pose(camera, [key[:3] for key in shot.keys])
    animate(lens, "lens", [(key[0], [key[3] * SENSOR_MM / width]) for key in shot.keys])
    animate(lens, "shift_x", [(key[0], [shift_x]) for key in shot.keys])
    animate(lens, "shift_y", [(key[0], [shift_y]) for key in shot.keys])
    posed = {key[0] for key in shot.keys}
    if len(posed) < shot.frames:  # In a frame with no pose, the camera sees nothing.
        reach = {True: lens.clip_end, False: lens.clip_start * 1.001}
        animate(lens, "clip_end", [(frame, [reach[frame in posed]]) for frame in range(1, shot.frames + 1)])
    return camera


def add_points(shot: Shot) -> None:
    mesh = bpy.data.meshes.new("Points")
    mesh.from_pydata([point[:3] for point in shot.points], [], [])
    colours = [Color([level / 255 for level in point[3:]]).from_srgb_to_scene_linear() for point in shot.points]
    layer = mesh.attributes.new("Color", "FLOAT_COLOR", "POINT")
    layer.data.foreach_set("color", [number for colour in colours for number in (*colour, 1)])
    add_object(mesh.name, mesh).hide_render = True


def loop(curve: Any, shot: Shot) -> None:
    """Starts an imported curve at frame 1, and repeats it. Its last key is at its animation's end."""
    imported_rate = bpy.context.scene.render.fps
    curve.keyframe_points.insert(0, curve.evaluate(0))
    for point in curve.keyframe_points:
        for place in (point.co, point.handle_left, point.handle_right):
            place.x = 1 + place.x * shot.rate / imported_rate
    curve.update()
    curve.modifiers.new("CYCLES")


def import_model(path: str) -> None:
    if bpy.app.version < (3, 5):  # That importer uses a name that NumPy 1.24 lacks.
        vars(__import__("numpy")).setdefault("bool", bool)
    bpy.ops.import_scene.gltf(filepath=path)


def catcher_reach(stand: Stand, shot: Shot) -> float:
    """A catcher hides what is behind it, so it stops short of the sight lines to the other models."""

    def in_stand(point: Any) -> Any:
        return Quaternion(stand.rotation).inverted() @ (Vector(point) - Vector(stand.location))

    reach = 2 * stand.width
    eyes = [in_stand(key[1]) for key in shot.keys]
    for other in shot.stands:
        for height in (0.1, 0.5):
            point = in_stand(Vector(other.location) + Quaternion(other.rotation) @ Vector((0, 0, height * other.width)))
            crossings = [
                eye.lerp(point, eye.z / (eye.z - point.z)) for eye in eyes if eye.z * point.z < 0 and other is not stand
            ]
            reach = min([reach, *(max(abs(at.x), abs(at.y)) - 0.6 * other.width for at in crossings)])
    return float(max(reach, 0.25 * stand.width))


def add_stand(stand: Stand, shot: Shot) -> None:
    place = add_object(stand.name)
    place.location, place.rotation_quaternion = stand.location, stand.rotation
    if stand.path:
        animate_pose(place, stand.path)
    place.empty_display_size = stand.width / 2
    reach = catcher_reach(stand, shot)
    mesh = bpy.data.meshes.new(f"{stand.name} shadow catcher")
    mesh.from_pydata([(-reach, -reach, 0), (reach, -reach, 0), (reach, reach, 0), (-reach, reach, 0)], [], [range(4)])
    catcher = add_object(mesh.name, mesh, place)
    catcher.location.z = -0.002 * stand.width  # So that it hides nothing that lies flat on the surface.
    catcher.is_shadow_catcher = True
    catcher.display_type = "WIRE"
    if not stand.model:
        return
    objects, actions = set(bpy.data.objects), set(bpy.data.actions)
    import_model(find(shot, stand.model))
    for part in set(bpy.data.objects) - objects:
        if part.name not in bpy.context.scene.objects or not part.visible_get():
            continue  # One of the importer's own.
        adopt(part)
        part.parent = part.parent or place
    for action in set(bpy.data.actions) - actions:
        for curve in curves_of(action):
            loop(curve, shot)


def add_light(scene: Any, shot: Shot) -> None:
    sun = bpy.data.lights.new("Sun", "SUN")
    sun.energy, sun.angle = 2.0, 0.2
    surface = Quaternion(shot.stands[0].rotation) if shot.stands else Quaternion()
    add_object(sun.name, sun).rotation_quaternion = surface @ Quaternion((1, -0.6, 0), 0.6)
    if not bpy.data.filepath:  # A saved file has its user's own.
        scene.world = bpy.data.worlds.new(NAME)
        if bpy.app.version < (5, 0):
            scene.world.use_nodes = True
        scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.4, 0.4, 0.4, 1)


def add_background(camera: Any, clip: Any) -> None:
    camera.data.show_background_images = True
    background = camera.data.background_images.new()
    background.source, background.clip, background.alpha = "MOVIE_CLIP", clip, 1
    for screen in bpy.data.screens:
        for area in screen.areas:
            if area.type == "VIEW_3D" and screen.name == "Layout":
                area.spaces[0].region_3d.view_perspective = "CAMERA"


def add_compositing(scene: Any, shot: Shot, footage: Any) -> None:
    """Lays the render over the footage, through the ST map if there is one."""
    if bpy.app.version < (5, 0):
        scene.use_nodes = True
        tree = scene.node_tree
        for old in [node for node in tree.nodes if node.label == NAME]:
            tree.nodes.remove(old)
    else:
        if scene.compositing_node_group:
            scene.compositing_node_group.use_fake_user = True
        tree = scene.compositing_node_group = bpy.data.node_groups.new(NAME, "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")

    def add(kind: str, column: int, row: int, *sources: Any) -> Any:
        node = tree.nodes.new(kind)
        node.label, node.location = NAME, (300 * column, -400 * row)
        inputs = [socket for socket in node.inputs if socket.type in ("RGBA", "VECTOR")]
        for i, source in enumerate(sources):
            tree.links.new(source.outputs[0], inputs[i])
        return node

    def fitted(source: Any, column: int, row: int) -> Any:
        """So that a render at another percentage works too."""
        node = add("CompositorNodeScale", column, row, source)
        if bpy.app.version < (5, 0):
            node.space = "RENDER_SIZE"
        else:
            node.inputs["Type"].default_value = "Render Size"
        return node

    clip = add("CompositorNodeMovieClip", 0, 1)
    clip.clip = footage
    render = add("CompositorNodeRLayers", 0, 2)
    if shot.st_map:
        st_map = add("CompositorNodeImage", -1, 3)
        st_map.image = bpy.data.images.load(find(shot, shot.st_map))
        st_map.image.colorspace_settings.name = "Non-Color"
        if shot.st_map_varies:
            st_map.image.source = "SEQUENCE"
            st_map.frame_duration, st_map.frame_start, st_map.frame_offset = shot.frames, 1, 0
        render = add("CompositorNodeMapUV", 1, 2, render, fitted(st_map, 0, 3))
    over = add("CompositorNodeAlphaOver", 2, 1, fitted(clip, 1, 1), render)
    tree.nodes.active = add("CompositorNodeComposite" if bpy.app.version < (5, 0) else "NodeGroupOutput", 3, 1, over)


def build(shot: Shot) -> None:
    scene = bpy.context.scene
    orphans = clear(scene)
    set_up_rendering(scene, shot)
    camera = add_camera(scene, shot)
    add_points(shot)
    for stand in shot.stands:
        add_stand(stand, shot)
    scene.render.fps_base = scene.render.fps / shot.rate
    add_light(scene, shot)
    if shot.footage:
        footage = bpy.data.movieclips.load(find(shot, shot.footage))
        add_background(camera, bpy.data.movieclips.load(find(shot, shot.plates)) if shot.plates else footage)
        add_compositing(scene, shot, footage)
    for child, parent, offset in orphans:
        child.parent, child.matrix_parent_inverse = scene.objects.get(parent), offset
    scene.frame_set(1)
