"""The demo's study: rectangles with their light painted on, listed from back to front.

The poster lies at the origin, with y up and z towards the viewer. Lengths are metres.
"""

import numpy as np
from PIL import Image

from glb import Glb, Mesh
from paint import BRIGHT, CREAM, GOLD, NAVY, Box, Canvas, arc, lit, noise, pick, rng, shade, to_jpeg

FLOOR, CEILING, SIDE, FRONT, BACK = -0.75, 1.95, 2.3, -1.7, 2.9
WALL_SIZE = (2000, 1174)
OAK, DARK_OAK = "#8a5a34", "#3d2517"
SPINES = ["#8c2f2a", "#2f5d62", "#c79a45", "#33477a", "#e4d6b8", "#5d7a45", "#a85a32", "#5a3558"]


def wood(size: tuple[int, int], colour: str, planks: int) -> Canvas:
    canvas = Canvas(*size, colour)
    step = size[1] / planks
    for row in range(planks):
        canvas.box((0, row * step, size[0], (row + 1) * step), shade(colour, rng.uniform(0.88, 1.1)))
        canvas.line([(0, row * step), (size[0], row * step)], shade(colour, 0.55), 1.5)
    grain = 0.05 * np.sin(5 * noise(size, 900, 70, 3)) + 0.035 * noise(size, 160, 5, 2)
    canvas.paste(lit(canvas.finish(), 1 + grain), (0, 0, *size))
    return canvas


def pool_of_light(canvas: Canvas, x: float, y: float, reach: float) -> Image.Image:
    across, down = np.meshgrid(np.linspace(0, 1, canvas.size[0]), np.linspace(0, 1, canvas.size[1]))
    glow = np.exp(-((across - x) ** 2 + (down - y) ** 2) / reach**2)
    return lit(canvas.finish(), 0.66 + glow[..., None] * [0.52, 0.45, 0.36])


def bare_wall() -> Canvas:
    width, height = WALL_SIZE
    canvas = Canvas(width, height, "#2f5a63")
    canvas.constellations(46, 44, "#7f9c86")
    canvas.paste(wood((width, 370), "#6b4428", 1).finish(), (0, height - 370, width, height))
    for left in range(25, width, 250):
        canvas.box((left, height - 315, left + 200, height - 80), DARK_OAK)
        canvas.paste(
            wood((230, 195), OAK, 1).finish().rotate(90, expand=True), (left + 6, height - 309, left + 197, height - 83)
        )
    for top, bottom, colour in [
        (0, 46, CREAM),
        (46, 56, GOLD),
        (height - 384, height - 362, OAK),
        (height - 45, height, DARK_OAK),
    ]:
        canvas.box((0, top, width, bottom), colour)
    return canvas


def hang(canvas: Canvas, box: Box, picture: Image.Image, colour: str = GOLD) -> None:
    left, top, right, bottom = box
    canvas.shadow((left - 14, top - 6, right + 22, bottom + 30), 10)
    canvas.box((left - 18, top - 18, right + 18, bottom + 18), colour)
    canvas.box((left - 5, top - 5, right + 5, bottom + 5), shade(colour, 0.55))
    canvas.paste(picture, box)


def chart(width: int, height: int, paper: str) -> Image.Image:
    canvas = Canvas(width, height, paper)
    canvas.constellations(9, 34, NAVY if paper == CREAM else CREAM)
    for share in (0.3, 0.11, 0.07):
        x, y = rng.uniform(0.25, 0.75, 2) * (width, height)
        canvas.planet(x, y, share * min(width, height), pick(BRIGHT[:-1]))
    return canvas.finish()


def dusk(width: int, height: int) -> Image.Image:
    canvas = Canvas(width, height, "white")
    level = np.linspace(0, 1, height)[:, None] + 0.035 * noise((width, height), 260, 40)
    stops = np.array([[38, 56, 128], [128, 104, 176], [250, 150, 110], [255, 222, 150]]) / 255
    sky = np.dstack([np.interp(level, [0, 0.3, 0.52, 0.68], part) for part in stops.T])
    canvas.paste(lit(canvas.finish(), sky), (0, 0, width, height))
    for _ in range(50):
        canvas.dot(rng.uniform(0, width), rng.uniform(0, 0.3 * height), rng.uniform(1, 2.4), CREAM)
    canvas.planet(rng.uniform(0.1, 0.9) * width, 0.17 * height, 30, CREAM)
    for base, colour in [(0.64, "#8a6f9c"), (0.74, "#55507f"), (0.86, "#2a3458")]:
        ridge = height * (base + 0.045 * noise((width, 1), 190, 9, 6)[0])
        canvas.polygon([(0, height), *enumerate(ridge), (width, height)], colour)
    for _ in range(70):
        canvas.dot(rng.uniform(0, width), rng.uniform(0.9, 1) * height, 2, "#ffd27a")
    return canvas.finish()


def window(canvas: Canvas, left: int, right: int, panes: int) -> None:
    top, bottom = 190, 760
    hang(canvas, (left, top, right, bottom), dusk(right - left, bottom - top), CREAM)
    for x in np.linspace(left, right, panes + 1)[1:-1]:
        canvas.line([(x, top), (x, bottom)], CREAM, 12)
    canvas.line([(left, top + 170), (right, top + 170)], CREAM, 9)
    for start in (left - 140, right + 10):
        folds = 0.9 + 0.16 * noise((130, 780), 14, 900, 2)
        canvas.paste(lit(Image.new("RGB", (130, 780), "#a8402f"), folds), (start, 140, start + 130, 920))
    canvas.line([(left - 165, 140), (right + 165, 140)], GOLD, 11)


def shelve(canvas: Canvas, left: float, right: float, floor: float) -> None:
    x = left
    while x < right - 26:
        if floor < 700 and rng.random() < 0.035 and x < right - 100:
            canvas.polygon([(x + 22, floor), (x + 45, floor - 30), (x + 68, floor)], GOLD)
            canvas.planet(x + 45, floor - 58, 36, pick(BRIGHT))
            x += 92
            continue
        width, height, colour = rng.uniform(11, 25), rng.uniform(76, 122), pick(SPINES)
        canvas.box((x, floor - height, x + width, floor), shade(colour, rng.uniform(0.8, 1.2)))
        canvas.box((x + width - 3, floor - height, x + width, floor), shade(colour, 0.6))
        for _ in range(rng.integers(1, 4)):
            y = floor - height * rng.uniform(0.2, 0.92)
            canvas.box((x + 1, y, x + width - 3, y + rng.uniform(2, 11)), pick([GOLD, CREAM, DARK_OAK]))
        x += width + 1


def bookcase(canvas: Canvas, left: float, bays: int) -> None:
    right, bottom = left + 330 * bays, WALL_SIZE[1]
    canvas.shadow((left - 30, 200, right + 34, bottom), 16)
    canvas.box((left - 16, 190, right + 16, bottom), OAK)
    for start in np.arange(left, right, 330):
        for floor in range(bottom - 44, 340, -154):
            canvas.box((start + 7, floor - 138, start + 323, floor), "#22150e")
            shelve(canvas, start + 9, start + 321, floor)


def walls() -> list[Image.Image]:
    """Ahead, right, behind and left."""
    ahead, right, behind, left = (bare_wall() for _ in range(4))
    bookcase(ahead, 175, 5)
    window(right, 560, 1440, 4)
    hang(right, (110, 360, 310, 630), chart(200, 270, CREAM))
    hang(right, (1690, 330, 1900, 600), chart(210, 270, NAVY))
    door = wood((900, 380), OAK, 4).finish().rotate(90, expand=True)
    hang(behind, (220, 274, 600, WALL_SIZE[1]), door, CREAM)
    behind.dot(560, 740, 15, GOLD)
    hang(behind, (790, 280, 1390, 680), chart(600, 400, NAVY))
    bookcase(behind, 1560, 1)
    bookcase(left, 110, 1)
    window(left, 680, 1120, 2)
    for box, paper in [
        ((1350, 250, 1600, 450), CREAM),
        ((1370, 530, 1560, 720), NAVY),
        ((1670, 330, 1900, 660), "#5a2f3a"),
    ]:
        hang(left, box, chart(box[2] - box[0], box[3] - box[1], paper))
    # The shelves behind the table are in its shade, which lets the model stand out against them.
    shade_of_table = np.interp(np.linspace(0, 1, WALL_SIZE[1]), [0.4, 0.85], [1, 0.55])[:, None]
    others = [pool_of_light(wall, 0.5, 0.55, 0.55) for wall in (right, behind, left)]
    return [lit(pool_of_light(ahead, 0.5, 0.4, 0.55), shade_of_table), *others]


def floor() -> Image.Image:
    canvas = wood((1600, 1600), "#7a5233", 30)
    for radius, colour in [(600, "#7d2b28"), (560, CREAM), (548, NAVY), (440, "#7d2b28")]:
        canvas.dot(800, 760, radius, colour)
    for x, y in arc(800, 760, 494)[::2]:
        canvas.star(x, y, rng.uniform(14, 32), pick(BRIGHT))
    canvas.shadow((560, 430, 1060, 760), 40)
    return pool_of_light(canvas, 0.5, 0.5, 0.5)


def ceiling() -> Image.Image:
    canvas = Canvas(1200, 1200, "#22305c")
    canvas.constellations(70, 40, GOLD)
    return pool_of_light(canvas, 0.5, 0.5, 0.5)


def table() -> Image.Image:
    canvas = wood((1950, 900), "#a06c3f", 4)
    canvas.shadow((674, 166, 1282, 624), 4)
    canvas.line([(0, 0), (1950, 0), (1950, 900), (0, 900), (0, 0)], DARK_OAK, 16)
    return pool_of_light(canvas, 0.47, 0.45, 0.5)


def make_room(poster: Image.Image) -> bytes:
    width, depth, lap = 2 * SIDE, BACK - FRONT, 0.01  # Walls overlap at the corners, so that no crack shows.
    down = (0, FLOOR - CEILING, 0)
    ahead, right, behind, left = walls()
    boards = [
        (floor(), (-SIDE - lap, FLOOR, FRONT - lap), (width + 2 * lap, 0, 0), (0, 0, depth + 2 * lap)),
        (ceiling(), (-SIDE - lap, CEILING, BACK + lap), (width + 2 * lap, 0, 0), (0, 0, -depth - 2 * lap)),
        (ahead, (-SIDE - lap, CEILING, FRONT), (width + 2 * lap, 0, 0), down),
        (behind, (SIDE + lap, CEILING, BACK), (-width - 2 * lap, 0, 0), down),
        (right, (SIDE, CEILING, FRONT), (0, 0, depth), down),
        (left, (-SIDE, CEILING, BACK), (0, 0, -depth), down),
        (table(), (-0.65, -0.001, -0.26), (1.3, 0, 0), (0, 0, 0.6)),
        (poster, (-0.2, 0, -0.15), (0.4, 0, 0), (0, 0, 0.3)),
    ]
    glb, nodes = Glb(), []
    uv = np.array([[0.0, 0], [1, 0], [0, 1], [1, 1]])
    for picture, corner, across, below in boards:
        image = glb.add("images", bufferView=glb.view(to_jpeg(picture, 80)), mimeType="image/jpeg")
        material = glb.unlit(baseColorTexture={"index": glb.add("textures", source=image)})
        mesh = Mesh(
            {"POSITION": corner + uv @ np.array([across, below]), "TEXCOORD_0": uv}, np.array([0, 2, 1, 1, 2, 3])
        )
        nodes.append(glb.add("nodes", mesh=glb.mesh([(mesh, material)])))
    return glb.finish(nodes)
