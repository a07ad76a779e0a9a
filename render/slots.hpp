// How the renderer describes the memory that frames are written to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "rect.hpp"

namespace orrery::render {

/// Either exported or mapped. It stays the renderer's, descriptor included.
struct SlotMemory {
  int descriptor = -1;
  std::size_t allocation_bytes = 0;
  void* mapped = nullptr;
  Size size;  ///< Of an RGBA8 image; empty if there is none.
};

struct SlotDescription {
  SlotMemory camera, panorama, frame, depth;
};

struct RingDescription {
  std::vector<SlotDescription> slots;
  int written_semaphore = -1;  ///< The descriptor of a timeline, if the memory is exported.
};

/// The right to write one slot. With exported memory the writer must then signal `written`.
struct SlotTicket {
  int slot = 0;
  std::uint64_t written = 0;
};

}  // namespace orrery::render
