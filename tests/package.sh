#!/usr/bin/env bash
# package.sh BUILD: installs the library, and builds and runs the example against what was installed.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$1" --prefix "$work/installed"
mv "$work/installed" "$work/moved"
cp -r "$(dirname "${BASH_SOURCE[0]}")/../examples/pose" "$work/source"
cmake -S "$work/source" -B "$work/build" -G Ninja -DCMAKE_PREFIX_PATH="$work/moved" \
  -DCMAKE_CXX_FLAGS='-Wall -Wextra -Werror' -DCMAKE_EXE_LINKER_FLAGS=-Wl,--no-as-needed
cmake --build "$work/build"

"$work/build/pose" | grep -x '16 inliers; the camera is at 0.500 -0.250 -8.000'
if ldd "$work/build/pose" | grep -E 'vulkan|libav|opencv'; then
  echo "The library must need none of these." >&2
  exit 1
fi
