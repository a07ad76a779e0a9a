// Linked into every program of a build with sanitizers. Only libraries that we do not build are excused.
#include <dlfcn.h>

#include <cstdint>

/// The function that ours of this name stands in front of.
#define ORRERY_NEXT(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

// NOLINTBEGIN(clang-diagnostic-reserved-identifier,readability-identifier-naming)
extern "C" {

/// What a driver keeps in its globals would look leaked once it is unloaded, and its frames would have no names.
int dlclose(void* /*handle*/) noexcept { return 0; }

const char* __asan_default_options() {
  return "malloc_context_size=6:quarantine_size_mb=64:handle_sigill=1:handle_sigtrap=1";
}
const char* __ubsan_default_options() { return "print_stacktrace=1"; }
const char* __lsan_default_options() { return "print_suppressions=0"; }
const char* __lsan_default_suppressions() {
  return "leak:libvulkan_lvp.so\nleak:libLLVM-\nleak:libVkLayer_khronos_validation.so\n";
}

// Not ignore_noninstrumented_modules: on Linux it also hides the races of our own calls of memcpy.
const char* __tsan_default_options() { return "halt_on_error=1"; }
/// These guard what their threads share by atomic counts or futexes, which TSan does not see. The layer also takes its
/// own locks in another order when a device goes.
const char* __tsan_default_suppressions() {
  return "race:libvulkan_lvp.so\nrace:libVkLayer_khronos_validation.so\nrace:libavutil.so\nrace:libavcodec.so\n"
         "race:libglib-2.0.so\nrace:libopencv_\nrace:libtbb.so\ndeadlock:libVkLayer_khronos_validation.so\n";
}

#if __has_feature(thread_sanitizer)
void __tsan_acquire(void* address);
void __tsan_release(void* address);

// GLib's locks are bare futexes. These tell TSan of those by which libvips hands pixels from thread to thread.
void g_mutex_lock(void* mutex) {
  ORRERY_NEXT(g_mutex_lock)(mutex);
  __tsan_acquire(mutex);
}
void g_mutex_unlock(void* mutex) {
  __tsan_release(mutex);
  ORRERY_NEXT(g_mutex_unlock)(mutex);
}
void g_cond_wait(void* condition, void* mutex) {
  __tsan_release(mutex);
  ORRERY_NEXT(g_cond_wait)(condition, mutex);
  __tsan_acquire(mutex);
}
int g_cond_wait_until(void* condition, void* mutex, std::int64_t end) {
  __tsan_release(mutex);
  const int signalled = ORRERY_NEXT(g_cond_wait_until)(condition, mutex, end);
  __tsan_acquire(mutex);
  return signalled;
}
#endif
}
// NOLINTEND(clang-diagnostic-reserved-identifier,readability-identifier-naming)
