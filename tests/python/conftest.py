import json
import os
import subprocess

import numpy as np
import pytest
from film import Film

BACKEND = os.environ.get("ORRERY_TEST_BACKEND", "cpu")


class Program:
    """The program `orrery`, which is on the PATH, in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder

    def run(self, *arguments, status=0):
        command = ["orrery", "--headless", "--backend", BACKEND, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == status, done.stderr
        return done.stderr

    def final_log(self, *arguments):
        self.run(*arguments, "--final-log", "final.jsonl")
        return self.read_log()

    def read_log(self):
        return [json.loads(line) for line in (self.folder / "final.jsonl").read_text().splitlines()]


def column(log, key):
    return np.array([line[key] for line in log])


@pytest.fixture
def program(tmp_path):
    return Program(tmp_path)


@pytest.fixture(scope="session")
def walk(tmp_path_factory):
    return Film().write(tmp_path_factory.mktemp("clips") / "walk.mp4")
