# Sourced by the other scripts.

# need_packages PACKAGE...: installs those that are missing, and says which.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. If the build fails, install its equivalents of: $*" >&2
    return
  fi
  local missing=() package as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing${as_root:+ with sudo}: ${missing[*]}" >&2
  local apt=(flock /var/lib/dpkg "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq) # Scripts take turns.
  "${apt[@]}" update >&2 </dev/null
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 </dev/null
}

need_build_packages() {
  need_packages ccache cmake fonts-dejavu-core g++ glslc libavcodec-dev libavdevice-dev libavformat-dev libceres-dev \
    libcli11-dev libdraco-dev libeigen3-dev libexif-dev libfmt-dev libglfw3-dev libglm-dev libhpdf-dev libimgui-dev \
    liblo-dev libopencv-calib3d-dev libopencv-contrib-dev libpugixml-dev libstb-dev libswresample-dev libswscale-dev \
    libtiff-dev libtinygltf-dev libvips-dev libvulkan-dev libyaml-cpp-dev mesa-vulkan-drivers ninja-build \
    nlohmann-json3-dev pkgconf zlib1g-dev
}

need_test_packages() {
  need_build_packages
  need_packages blender bsdutils doctest-dev ffmpeg libimage-exiftool-perl libjpeg-turbo-progs libopencv-stitching-dev man-db \
    desktop-file-utils dpkg-dev draco file git libavif-bin libvips-tools openbox poppler-utils \
    python3-dev python3-numpy python3-venv vulkan-validationlayers x11-xserver-utils xauth xdotool xvfb
}
