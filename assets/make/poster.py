"""The built-in target: a star chart with detail at every scale, none of which repeats."""

import numpy as np
from PIL import Image

from paint import BRIGHT, CREAM, GOLD, NAVY, Canvas, Point, arc, lit, noise, pick, polar, rng

WIDTH, HEIGHT = 1200, 900
# Strokes in a box that is 0.7 wide and 1 high.
LETTERS: dict[str, list[list[Point]]] = {
    "O": [[(0.35 + 0.42 * x, 0.5 + 0.5 * y) for x, y in arc(0, 0, 1, 0, 6.5)]],
    "R": [[(0, 1.07), (0, 0), *arc(0.35, 0.27, 0.27, -np.pi / 2, np.pi / 2), (0, 0.54)], [(0.3, 0.54), (0.66, 1.04)]],
    "E": [[(0.65, 0), (0, 0), (0, 1), (0.65, 1)], [(0, 0.48), (0.52, 0.48)]],
    "Y": [[(-0.05, -0.04), (0.33, 0.55), (0.71, -0.04)], [(0.33, 0.55), (0.33, 1.07)]],
}


def draw_dial(canvas: Canvas, x: float, y: float) -> None:
    for radius in (150, 205, 262, 318):
        canvas.line(arc(x, y, radius), GOLD, 3)
    angle = 0.0
    while angle < 2 * np.pi:
        end = min(angle + rng.uniform(0.04, 0.2), 2 * np.pi)
        canvas.polygon(arc(x, y, 318, angle, end) + arc(x, y, rng.uniform(332, 362), end, angle), pick(BRIGHT))
        angle = end + rng.uniform(0.02, 0.06)
    rays = [polar(x, y, rng.uniform(100, 140) if i % 2 else 72, np.pi * i / 17) for i in range(34)]
    canvas.polygon(rays, GOLD)
    canvas.planet(x, y, 62, "#e8873d")
    for radius in (150, 205, 205, 262, 262, 262):
        canvas.planet(*polar(x, y, radius, rng.uniform(0, 7)), rng.uniform(16, 30), pick(BRIGHT))


def draw_title(canvas: Canvas) -> None:
    canvas.box((0, 752, WIDTH, HEIGHT), CREAM)
    for place, letter in enumerate("ORRERY"):
        for stroke in LETTERS[letter]:
            canvas.line([(372 + 80 * place + 72 * x, 786 + 72 * y) for x, y in stroke], NAVY, 12)
    for left in (48, 890):
        x = float(left)
        while x < left + 240:
            radius = rng.uniform(13, 34)
            canvas.planet(x + radius, 822 + rng.uniform(-16, 16), radius, pick(BRIGHT[:-1]))
            canvas.star(x + 2 * radius + 6, 822 + rng.choice([-40, 40]), rng.uniform(8, 14), NAVY)
            x += 2 * radius + 12


def make_poster() -> Image.Image:
    canvas = Canvas(WIDTH, HEIGHT, NAVY)
    clouds = np.dstack([noise((WIDTH, HEIGHT), 260, 260, 5) for _ in range(2)]) @ [[0.3, 0.06, 0.12], [0.05, 0.24, 0.2]]
    canvas.paste(lit(canvas.finish(), 1.15 + clouds), (0, 0, WIDTH, HEIGHT))
    for _ in range(420):
        canvas.dot(rng.uniform(0, WIDTH), rng.uniform(0, HEIGHT), rng.uniform(1.2, 4), pick([CREAM, GOLD, "#9cc3f0"]))
    canvas.constellations(34, 56, CREAM)
    draw_dial(canvas, 600, 388)
    for x, y, radius, colour in [(130, 135, 78, 0), (1075, 610, 84, 2), (1085, 130, 52, 1), (120, 620, 58, 3)]:
        canvas.planet(x, y, radius, BRIGHT[colour])
    canvas.planet(1110, 350, 32, CREAM)
    canvas.planet(95, 385, 36, BRIGHT[4])
    draw_title(canvas)
    canvas.line([(0, 0), (WIDTH, 0), (WIDTH, HEIGHT), (0, HEIGHT), (0, 0)], CREAM, 28)
    return canvas.finish()
