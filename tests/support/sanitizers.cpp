// Linked into every program of a build with sanitizers. Only libraries that we do not build are excused.
#include <dlfcn.h>

// NOLINTBEGIN(clang-diagnostic-reserved-identifier,readability-identifier-naming)
extern "C" {

/// What a driver keeps in its globals would look leaked once it is unloaded, and its frames would have no names.
int dlclose(void* /*handle*/) noexcept { return 0; }

const char* __asan_default_options() { return "malloc_context_size=6:quarantine_size_mb=64"; }
const char* __ubsan_default_options() { return "print_stacktrace=1"; }
const char* __lsan_default_options() { return "print_suppressions=0"; }
const char* __lsan_default_suppressions() {
  return "leak:libvulkan_lvp.so\nleak:libLLVM-\nleak:libVkLayer_khronos_validation.so\n";
}

// Not ignore_noninstrumented_modules: on Linux it also hides the races of our own calls of memcpy.
const char* __tsan_default_options() { return "halt_on_error=1"; }
/// These free what their threads share by atomic counts, which TSan does not see. The layer also takes its own
/// locks in another order when a device goes.
const char* __tsan_default_suppressions() {
  return "race:libvulkan_lvp.so\nrace:libVkLayer_khronos_validation.so\nrace:libavutil.so\nrace:libavcodec.so\n"
         "deadlock:libVkLayer_khronos_validation.so\n";
}
}
// NOLINTEND(clang-diagnostic-reserved-identifier,readability-identifier-naming)
