#pragma once

#include <memory>

#include "exec/device.hpp"
#include "interop/pixel_sink.hpp"
#include "layout.h"
#include "orrery/display.hpp"

namespace orrery {

/// A slot, as kernels see it.
struct SlotViews {
  PixelSink camera, panorama;
  layout::SharedFrame* frame;
  PixelSink depth;
};

/// The way from kernels to a renderer's memory.
class DisplayLink {
 public:
  DisplayLink() = default;
  DisplayLink(const DisplayLink&) = delete;
  DisplayLink& operator=(const DisplayLink&) = delete;
  virtual ~DisplayLink() = default;

  virtual SlotViews views(int slot) const = 0;
  /// Queued after the kernels that write a slot. Only the top left of the panorama was written, up to that size.
  virtual void release(const Handover& handover, int view_width, int view_height) = 0;
};

/// Copies each frame to mapped memory: for the CPU, and for a renderer on another device than CUDA's.
std::unique_ptr<DisplayLink> link_by_copy(Device& device, const DisplayRing& ring);

class CudaDevice;

/// Imports the renderer's memory and semaphore, so that nothing leaves the device.
std::unique_ptr<DisplayLink> link_by_sharing(CudaDevice& device, const DisplayRing& ring);

/// Whichever of those the display offers.
std::unique_ptr<DisplayLink> link_display(Device& device, const DisplayRing& ring);

}  // namespace orrery
