# Sourced by the scripts that build with Clang's sanitizers, from the project's root.
source scripts/packages.sh

# build_sanitized FOLDER SANITIZERS TARGET: without CUDA. A unity build takes less than half of the time.
build_sanitized() {
  need_packages clang libclang-rt-dev llvm
  cmake -S . -B "$1" -G Ninja -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DORRERY_SANITIZE="$2" \
    -DORRERY_CUDA=OFF -DORRERY_TESTS=ON -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=24 >/dev/null
  cmake --build "$1" --parallel "$(nproc)" --target "$3" >"$1/build.log" || { cat "$1/build.log" && return 1; }
}

# with_fixed_addresses COMMAND...: Clang 14's sanitizers crash where the kernel randomises 32 bits of an address.
with_fixed_addresses() {
  if setarch --addr-no-randomize true 2>/dev/null; then setarch --addr-no-randomize "$@"; else "$@"; fi
}
