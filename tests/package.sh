#!/usr/bin/env bash
# package.sh BUILD installed|deb|fetched: uses what users get, away from the checkout.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# build_example NAME UNWANTED_LIBRARIES CMAKE_ARGUMENT...
build_example() {
  cp -r "$root/examples/$1" "$1-source"
  cmake -S "$1-source" -B "$1" -G Ninja -DCMAKE_CXX_FLAGS='-Wall -Wextra -Werror' \
    -DCMAKE_EXE_LINKER_FLAGS=-Wl,--no-as-needed "${@:3}"
  cmake --build "$1"
  if ldd "$1/$1" | grep -E "$2"; then
    echo "The library must need none of these." >&2
    exit 1
  fi
}

# check_examples CMAKE_ARGUMENT...
check_examples() {
  # As on a machine that lacks what only the tracker needs.
  build_example pose 'vulkan|libav|opencv|ceres' -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON "$@"
  pose/pose | grep -x '16 inliers; the camera is at 0.500 -0.250 -8.000'

  # Two layers of blots slide to the left, the lower much faster: a camera that moves to the right.
  build_example track 'vulkan|libav|glfw' "$@"
  blots() { echo "nullsrc=s=100x23:r=30,geq=lum='random($1)*255':cb=128:cr=128,trim=end_frame=1,loop=15:1,scale=500:120"; }
  ffmpeg -v error -filter_complex "$(blots 1),hflip,crop=320:120:3*n:0[far];$(blots 2),crop=320:120:8*n:0[near];[far][near]vstack" \
    -f rawvideo -pix_fmt rgba - | track/track 320 240 30 >path 2>summary
  grep -E '^16 of 16 frames have a pose; the map has [0-9]{3} landmarks' summary
  tail -n 1 path | awk '{ print; exit !($2 > 0 && $2 * $2 > 25 * ($3 * $3 + $4 * $4)) }'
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
  check_examples -DCMAKE_PREFIX_PATH="$work/moved"
  ;;
deb)
  [[ -e /etc/debian_version ]] || exit 77
  cpack --config "$build/CPackConfig.cmake" -B .
  for needed in libavcodec 'libavdevice[0-9]' libvulkan1 libglfw3; do dpkg-deb --field orrery_*.deb Depends | grep -o "$needed"; done
  dpkg-deb --extract orrery_*.deb unpacked
  check_program unpacked/usr
  ;;
fetched)
  mkdir repository
  cp -r "$root"/{CMakeLists.txt,cmake,cuda,shaders} repository
  git -C repository init --quiet --initial-branch=main
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit --quiet -m sources
  check_examples -DORRERY_GIT_URL="file://$work/repository" -DCMAKE_BUILD_TYPE=None "${@:3}"
  ;;
*) exit 2 ;;
esac
