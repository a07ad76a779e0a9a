#!/usr/bin/env bash
# python.sh BUILD [PYTEST_ARGUMENT...]: builds the wheel with pip, and runs tests/python in a fresh virtual environment
# outside the checkout. CMAKE_ARGS goes to that build.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

python3 -m venv venv
pip() { venv/bin/pip --quiet --disable-pip-version-check "$@"; }
# Beside the program's build, so that the two share their objects through ccache.
pip wheel --no-deps --config-settings=build-dir="$1-python" "$root"
pip install orrery-*.whl -r "$root/tests/python/requirements.txt"
env -u DISPLAY PATH="$1:$PATH" PYTHONDONTWRITEBYTECODE=1 venv/bin/pytest -p no:cacheprovider "$root/tests/python" "${@:2}"
