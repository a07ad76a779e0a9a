#!/usr/bin/env bash
# package.sh BUILD installed|deb|fetched: uses what users get, away from the checkout.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# check_example CMAKE_ARGUMENT...
check_example() {
  cp -r "$root/examples/pose" source
  cmake -S source -B example -G Ninja -DCMAKE_CXX_FLAGS='-Wall -Wextra -Werror' \
    -DCMAKE_EXE_LINKER_FLAGS=-Wl,--no-as-needed "$@"
  cmake --build example
  example/pose | grep -x '16 inliers; the camera is at 0.500 -0.250 -8.000'
  if ldd example/pose | grep -E 'vulkan|libav|opencv'; then
    echo "The library must need none of these." >&2
    exit 1
  fi
}

# check_program PREFIX
check_program() {
  "$1/bin/orrery" --headless --max-frames 2 --frames frames --log - | grep -c '"state": "target"' | grep -x 2
  desktop-file-validate "$1/share/applications/orrery.desktop"
  test -s "$1/share/icons/hicolor/scalable/apps/orrery.svg"
  MANWIDTH=100 man --warnings -l "$1/share/man/man1/orrery.1.gz" >page 2>warnings
  diff warnings /dev/null
  grep -A1 -e '--panorama-width N' page | grep 'Pixels in a full turn'
}

case $2 in
installed)
  cmake --install "$build" --prefix installed
  mv installed moved
  check_program moved
  check_example -DCMAKE_PREFIX_PATH="$work/moved"
  ;;
deb)
  [[ -e /etc/debian_version ]] || exit 77
  cpack --config "$build/CPackConfig.cmake" -B .
  for needed in libavcodec libvulkan1 libglfw3; do dpkg-deb --field orrery_*.deb Depends | grep -o "$needed"; done
  dpkg-deb --extract orrery_*.deb unpacked
  check_program unpacked/usr
  ;;
fetched)
  mkdir repository
  cp -r "$root"/{CMakeLists.txt,cmake,cuda} repository
  git -C repository init --quiet --initial-branch=main
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit --quiet -m sources
  check_example -DORRERY_GIT_URL="file://$work/repository" -DCMAKE_BUILD_TYPE=None "${@:3}"
  ;;
*) exit 2 ;;
esac
