"""The built-in model: a brass orrery whose planets go round."""

import numpy as np

from glb import Array, Glb, Mesh, join

Colour = tuple[float, float, float]
LOOP_SECONDS = 120
# Orbit, radius, turns in a loop, starting angle in degrees, and two colours for its bands.
PLANETS: list[tuple[float, float, int, float, Colour, Colour]] = [
    (0.27, 0.038, 24, 200, (0.55, 0.5, 0.46), (0.36, 0.33, 0.3)),
    (0.37, 0.054, 18, 320, (0.95, 0.72, 0.36), (0.85, 0.55, 0.25)),
    (0.51, 0.064, 12, 60, (0.03, 0.25, 0.9), (0.1, 0.6, 0.45)),
    (0.64, 0.05, 8, 140, (0.85, 0.2, 0.07), (0.6, 0.13, 0.05)),
    (0.77, 0.095, 5, 165, (0.95, 0.8, 0.58), (0.62, 0.3, 0.13)),
    (0.9, 0.072, 3, 345, (0.95, 0.82, 0.5), (0.75, 0.58, 0.3)),
]


def lathe(profile: list[tuple[float, float]], sides: int, smooth: bool = False, teeth: float = 0) -> Mesh:
    """Turns (radius, height) points, listed from the bottom up, about the y axis."""
    points = np.array(profile)
    if smooth:
        tangents = np.gradient(points, axis=0)
    else:
        tangents = np.repeat(np.diff(points, axis=0), 2, axis=0)
        points = np.repeat(points, 2, axis=0)[1:-1]
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)
    angle = 2 * np.pi * np.arange(sides) / sides

    def sweep(out: Array, up: Array) -> Array:
        return np.stack(np.broadcast_arrays(out * np.sin(angle), up, out * np.cos(angle)), -1).reshape(-1, 3)

    radii = points[:, :1] * (1 + teeth * (np.arange(sides) % 4 < 2) * (points[:, :1] == points[:, 0].max()))
    row, side = np.meshgrid(np.arange(0, len(points) - 1, 1 if smooth else 2), np.arange(sides), indexing="ij")
    a, b = row * sides + side, row * sides + (side + 1) % sides
    return Mesh(
        {"POSITION": sweep(radii, points[:, 1:]), "NORMAL": sweep(tangents[:, 1:], -tangents[:, :1])},
        np.stack([a, b, b + sides, a, b + sides, a + sides], -1).reshape(-1, 3),
    )


def moved(mesh: Mesh, x: float, y: float, roll: float = 0) -> Mesh:
    turn = np.array([[np.cos(roll), np.sin(roll), 0], [-np.sin(roll), np.cos(roll), 0], [0, 0, 1]])
    mesh.attributes["POSITION"] = mesh.attributes["POSITION"] @ turn + [x, y, 0]
    mesh.attributes["NORMAL"] = mesh.attributes["NORMAL"] @ turn
    return mesh


def ball(radius: float, rings: int = 12) -> Mesh:
    return lathe([(radius * np.sin(a), -radius * np.cos(a)) for a in np.linspace(0, np.pi, rings + 1)], 18, True)


def tinted(mesh: Mesh, one: Colour, other: Colour, share: Array) -> Mesh:
    mesh.attributes["COLOR_0"] = np.array(one) + share[:, None] * np.subtract(other, one)
    return mesh


def banded(radius: float, one: Colour, other: Colour) -> Mesh:
    mesh = ball(radius)
    x, y, z = mesh.attributes["NORMAL"].T
    return tinted(mesh, one, other, np.clip(0.4 + np.sin(8 * y + 1.2 * x * z), 0, 1))


def rod(length: float, radius: float = 0.01) -> Mesh:
    return lathe([(radius, 0), (radius, length)], 6, True)


def disc(radius: float, low: float, high: float, sides: int, inner: float = 0, teeth: float = 0) -> Mesh:
    return lathe([(radius, low), (radius, high), (inner, high), (inner, low)], sides, teeth=teeth)


def footprint() -> Mesh:
    """Triangles without area, which centre the model wherever the planets are."""
    corners = np.array([[-1.0, 0.0, -1.0], [1.0, 0.0, 1.0]])
    return Mesh({"POSITION": corners, "NORMAL": np.array([[0.0, 1.0, 0.0]] * 2)}, np.array([[0, 0, 0], [1, 1, 1]]))


def make_orrery() -> bytes:
    glb = Glb()
    channels: list[dict[str, object]] = []
    samplers: list[dict[str, int]] = []

    def material(colour: Colour, metallic: float, roughness: float, **more: object) -> int:
        pbr = {"baseColorFactor": [*colour, 1], "metallicFactor": metallic, "roughnessFactor": roughness}
        return glb.add("materials", pbrMetallicRoughness=pbr, **more)

    def spinning(parts: list[tuple[Mesh, int]], turns: int, start: float = 0, **node: object) -> int:
        index = glb.add("nodes", mesh=glb.mesh(parts), **node)
        share = np.linspace(0, 1, 4 * abs(turns) + 1)
        half = (np.radians(start) + 2 * np.pi * turns * share) / 2
        rotations = np.stack([0 * half, np.sin(half), 0 * half, np.cos(half)], -1)
        channels.append({"sampler": len(samplers), "target": {"node": index, "path": "rotation"}})
        samplers.append({"input": glb.accessor(LOOP_SECONDS * share), "output": glb.accessor(rotations)})
        return index

    brass = material((1.0, 0.68, 0.2), 0.75, 0.4)
    walnut = material((0.075, 0.018, 0.008), 0, 0.3)
    enamel = material((1, 1, 1), 0, 0.45, doubleSided=True)
    glow = material((0.75, 0.3, 0.02), 0, 0.6, emissiveFactor=[0.85, 0.42, 0.03])

    plinth = lathe([(0.5, 0), (0.5, 0.035), (0.46, 0.06), (0.44, 0.06), (0.44, 0.13), (0, 0.13)], 48)
    column = [(0.11, 0.13), (0.1, 0.19), (0.045, 0.22), (0.03, 0.27), (0.022, 0.55), (0.012, 0.6), (0.012, 0.76)]
    frame = join([disc(0.465, 0.12, 0.145, 48, inner=0.41), lathe(column, 14, True)])
    fixed = [(plinth, walnut), (frame, brass), (moved(ball(0.15, 14), 0, 0.86), glow), (footprint(), walnut)]
    roots = [glb.add("nodes", mesh=glb.mesh(fixed)), spinning([(disc(0.17, 0.15, 0.175, 80, teeth=0.1), brass)], 6)]
    for angle in (0.5, 2.6, 4.7):
        gear = join([disc(0.1, 0.15, 0.175, 48, inner=0.05, teeth=0.17), disc(0.025, 0.13, 0.2, 8)])
        roots.append(spinning([(gear, brass)], -10, translation=[0.288 * np.sin(angle), 0, 0.288 * np.cos(angle)]))

    for index, (orbit, radius, turns, start, one, other) in enumerate(PLANETS):
        height = 0.54 - 0.052 * index
        arm = [
            disc(0.04 + 0.004 * index, height - 0.016, height + 0.016, 14),
            moved(rod(orbit), 0, height, -np.pi / 2),
            moved(disc(0.016, -0.016, 0.016, 8), orbit, height),
            moved(rod(0.86 - height, 0.008), orbit, height),
        ]
        bodies = [moved(banded(radius, one, other), orbit, 0.86, 0.35)]
        if index == 5:
            ring = lathe([(r, 0) for r in (0.145, 0.128, 0.12, 0.112, 0.092)], 28, True)
            bodies.append(
                moved(tinted(ring, one, (0.3, 0.2, 0.1), np.repeat([0.3, 0, 1, 0, 0.5], 28)), orbit, 0.86, 0.85)
            )
        children = {}
        if index == 2:
            moon = [(moved(banded(0.016, (0.9, 0.9, 0.9), (0.7, 0.7, 0.7)), 0.095, 0.86), enamel)]
            moon.append(
                (join([moved(rod(0.095, 0.004), 0, 0.77, -np.pi / 2), moved(rod(0.09, 0.003), 0.095, 0.77)]), brass)
            )
            children = {"children": [spinning(moon, 48, translation=[orbit, 0, 0])]}
        roots.append(spinning([(join(arm), brass), (join(bodies), enamel)], turns, start, **children))
    glb.add("animations", channels=channels, samplers=samplers)
    return glb.finish(roots)
