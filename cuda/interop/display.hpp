// How a renderer's memory is described to the vision code. Neither includes the other: the program passes these on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace orrery {

/// One of the renderer's images or buffers. Exactly one of `descriptor` and `mapped` is set.
struct DisplayMemory {
  int descriptor = -1;  ///< Of a dedicated allocation. Borrowed: whoever imports it makes a duplicate.
  std::size_t allocation_bytes = 0;
  void* mapped = nullptr;
  int width = 0, height = 0;  ///< Of an RGBA8 image; zero if there is none.
};

/// What one frame is written to.
struct DisplaySlot {
  DisplayMemory camera;
  DisplayMemory panorama;  ///< Optional.
  DisplayMemory frame;     ///< A `layout::SharedFrame`.
};

struct Display {
  std::vector<DisplaySlot> slots;
  int written_semaphore = -1;  ///< The borrowed descriptor of a timeline, or -1 if the slots are mapped.
};

/// One use of a slot that nothing reads: write it, and set `written_semaphore` to `written`.
struct Handover {
  int slot = 0;
  std::uint64_t written = 0;
};

}  // namespace orrery
