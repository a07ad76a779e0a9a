// The memory that frames arrive in, and the timeline that says when one is written.
#pragma once

#include "gpu/resources.hpp"
#include "slots.hpp"

namespace orrery::render {

/// An image that someone else writes: directly if it is exported, or else through `staging`.
struct IncomingImage {
  Image image;
  Buffer staging;
  Size used;  ///< The top left part that was written.
};

struct Slot {
  IncomingImage camera, panorama, depth;
  Buffer frame;
};

/// Two slots, so that one frame is written while the one before it is drawn.
class SlotRing {
 public:
  /// `panorama` may be empty.
  SlotRing(const Context& context, Size camera, Size panorama);

  RingDescription describe() const;

  /// The slot that is not the newest. No drawing still reads it, since each waits for the one before it.
  SlotTicket claim();
  /// The slot is written, or will be by the time that its semaphore says so.
  void publish(const SlotTicket& ticket, Size panorama_used);

  /// Readies the newest slot for reading. Null if none was published yet.
  Slot* acquire(const Commands& commands);
  /// Ends `commands` and submits them, after the newest slot's writer.
  void submit(const Commands& commands, const std::vector<vk::SemaphoreSubmitInfo>& signals = {});
  /// Returns when all that was submitted is done.
  void wait();
  /// Once the writer is gone. If it was lost with its device, a drawing would otherwise wait for it for ever.
  void abandon_writer();

 private:
  void transfer_ownership(const Commands& commands, const Slot& slot, bool to_writer) const;

  const Context& context_;
  std::array<Slot, 2> slots_;
  vk::raii::Semaphore written_;
  vk::raii::Fence done_;
  bool pending_ = false;
  Descriptor written_descriptor_;
  std::uint64_t claims_ = 0;
  std::optional<SlotTicket> newest_;
  bool fresh_ = false;  ///< The newest slot's staging buffers were not copied yet.
};

}  // namespace orrery::render
