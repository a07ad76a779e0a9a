"""A canvas to draw on, and a few things that several pictures show."""

import io

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFilter

from glb import Array

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # Left, top, right, bottom.
Colour = str | tuple[int, ...]

GOLD, CREAM, NAVY = "#e0b25c", "#f3e8cf", "#16244a"
BRIGHT = ["#d9583b", "#e8a33d", "#3f9c95", "#5b8fd6", "#c9678f", "#8fb35a", CREAM]
rng = np.random.default_rng(7)


def pick(colours: list[str]) -> str:
    return colours[rng.integers(len(colours))]


def shade(colour: str, factor: float) -> tuple[int, ...]:
    return tuple(min(255, int(part * factor)) for part in ImageColor.getrgb(colour))


def noise(size: tuple[int, int], cell_x: float, cell_y: float, octaves: int = 4) -> Array:
    """Smooth noise with a deviation near one."""
    total = np.zeros(size[::-1])
    for octave in range(octaves):
        cells = (int(size[1] / cell_y * 2**octave) + 2, int(size[0] / cell_x * 2**octave) + 2)
        coarse = Image.fromarray(rng.normal(size=cells).astype(np.float32))
        total += np.asarray(coarse.resize(size, Image.Resampling.BICUBIC)) * 0.6**octave
    return total


def lit(image: Image.Image, gain: Array) -> Image.Image:
    """Multiplies by one gain for each pixel, or for each of its channels."""
    return Image.fromarray(np.clip(np.asarray(image) * np.atleast_3d(gain), 0, 255).astype(np.uint8))


def to_jpeg(image: Image.Image, quality: int) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality, optimize=True)
    return file.getvalue()


class Canvas:
    """Draws at twice the size, for smooth edges."""

    def __init__(self, width: int, height: int, colour: Colour) -> None:
        self.size = (width, height)
        self.image = Image.new("RGB", (2 * width, 2 * height), colour)
        self.pen = ImageDraw.Draw(self.image)

    def box(self, box: Box, colour: Colour) -> None:
        self.pen.rectangle([2 * side for side in box], colour)

    def polygon(self, points: list[Point], colour: Colour) -> None:
        self.pen.polygon([(2 * x, 2 * y) for x, y in points], colour)

    def line(self, points: list[Point], colour: Colour, width: float) -> None:
        self.pen.line([(2 * x, 2 * y) for x, y in points], colour, round(2 * width), joint="curve")

    def dot(self, x: float, y: float, radius: float, colour: Colour) -> None:
        self.pen.ellipse([2 * (x - radius), 2 * (y - radius), 2 * (x + radius), 2 * (y + radius)], colour)

    def star(self, x: float, y: float, radius: float, colour: Colour) -> None:
        count, turn = 2 * int(rng.integers(4, 7)), rng.uniform(0, 7)
        tips = [polar(x, y, radius * (1, 0.42)[i % 2], turn + 2 * np.pi * i / count) for i in range(count)]
        self.polygon(tips, colour)

    def paste(self, image: Image.Image, box: Box, mask: Image.Image | None = None) -> None:
        left, top, right, bottom = (round(2 * side) for side in box)
        size = (right - left, bottom - top)
        self.image.paste(image.resize(size, Image.Resampling.LANCZOS), (left, top), mask and mask.resize(size))

    def shadow(self, box: Box, blur: float) -> None:
        mask = Image.new("L", self.size)
        ImageDraw.Draw(mask).rectangle(box, 150)
        self.image.paste((8, 6, 10), mask=mask.filter(ImageFilter.GaussianBlur(blur)).resize(self.image.size))

    def planet(self, x: float, y: float, radius: float, colour: str) -> None:
        face = Canvas(200, 200, colour)
        for _ in range(7):
            top = rng.uniform(0, 190)
            face.box((0, top, 200, top + rng.uniform(5, 22)), shade(colour, rng.uniform(0.6, 1.35)))
        for _ in range(9):
            face.dot(rng.uniform(0, 200), rng.uniform(0, 200), rng.uniform(5, 17), shade(colour, rng.uniform(0.4, 1.6)))
        across, down = np.meshgrid(np.linspace(-1, 1, 200), np.linspace(-1, 1, 200))
        picture = lit(face.finish(), np.where(np.hypot(across + 0.35, down + 0.3) > 1.05, 0.6, 1.0))
        mask = Image.fromarray((255 * np.clip(100 * (1 - np.hypot(across, down)), 0, 1)).astype(np.uint8))
        self.paste(picture.rotate(rng.uniform(-25, 25)), (x - radius, y - radius, x + radius, y + radius), mask)

    def constellations(self, count: int, stride: float, colour: Colour) -> None:
        for _ in range(count):
            points = [(rng.uniform(0, self.size[0]), rng.uniform(0, self.size[1]))]
            heading = rng.uniform(0, 7)
            for _ in range(rng.integers(3, 7)):
                heading += rng.uniform(-1.6, 1.6)
                points.append(polar(*points[-1], stride * rng.uniform(0.6, 1.4), heading))
            self.line(points, colour, stride / 24)
            for x, y in points:
                self.star(x, y, stride * rng.uniform(0.12, 0.3), colour)

    def finish(self) -> Image.Image:
        return self.image.reduce(2)


def polar(x: float, y: float, radius: float, angle: float) -> Point:
    return (x + radius * np.cos(angle), y + radius * np.sin(angle))


def arc(x: float, y: float, radius: float, start: float = 0, end: float = 2 * np.pi) -> list[Point]:
    return [polar(x, y, radius, angle) for angle in np.linspace(start, end, 90)]
