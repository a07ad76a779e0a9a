#include "interop/display_link.hpp"

namespace orrery {
namespace {

class CopyLink final : public DisplayLink {
 public:
  CopyLink(Device& device, const DisplayRing& ring)
      : device_(device),
        arena_(device),
        slots_(ring.slots),
        staged_{stage(slots_.front().camera), stage(slots_.front().panorama), arena_.make<layout::SharedFrame>(),
                stage(slots_.front().depth)} {}

  SlotViews views(int /*slot*/) const override { return staged_; }

  void release(const Handover& handover, int view_width, int view_height) override {
    const DisplaySlot& slot = slots_.at(handover.slot);
    device_.copy(slot.camera.mapped, staged_.camera.image.pixels, staged_.camera.image.size() * sizeof(Rgba));
    if (const ColourImage& depth = staged_.depth.image; depth.size() > 0)
      device_.copy(slot.depth.mapped, depth.pixels, depth.size() * sizeof(Rgba));
    const ColourImage& view = staged_.panorama.image;
    const std::size_t step = sizeof(Rgba) * view.width;
    const ColourImage used{nullptr, lesser(view_width, view.width), lesser(view_height, view.height)};
    if (used.size() > 0)
      device_.copy_rows(slot.panorama.mapped, step, view.pixels, step, sizeof(Rgba) * used.width, used.height);
    device_.copy(slot.frame.mapped, staged_.frame, sizeof(layout::SharedFrame));
  }

 private:
  PixelSink stage(const DisplayMemory& memory) {
    ColourImage image{nullptr, memory.width, memory.height};
    image.pixels = arena_.make<Rgba>(image.size());
    return {image, 0};
  }

  Device& device_;
  Arena arena_;
  std::vector<DisplaySlot> slots_;
  SlotViews staged_;
};

}  // namespace

std::unique_ptr<DisplayLink> link_by_copy(Device& device, const DisplayRing& ring) {
  return std::make_unique<CopyLink>(device, ring);
}

}  // namespace orrery
