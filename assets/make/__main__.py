"""Draws the files in assets/. With the packages of requirements.txt, run: python3 assets/make"""

from pathlib import Path

from orrery_model import make_orrery
from paint import to_jpeg
from poster import make_poster
from room import make_room

folder = Path(__file__).resolve().parent.parent
poster = make_poster()
(folder / "target.jpg").write_bytes(to_jpeg(poster, 88))
(folder / "room.glb").write_bytes(make_room(poster))
(folder / "orrery.glb").write_bytes(make_orrery())
