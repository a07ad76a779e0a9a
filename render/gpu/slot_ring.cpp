#include "gpu/slot_ring.hpp"

#include <chrono>

#include "layout.h"

namespace orrery::render {
namespace {

IncomingImage make_incoming(const Context& context, Size size) {
  using Usage = vk::ImageUsageFlagBits;
  if (size.empty()) return {};
  if (context.shares())
    return {Image(context, {.size = size,
                            .usage = Usage::eSampled | Usage::eStorage | Usage::eTransferSrc,
                            .residence = Residence::kExported}),
            {},
            size};
  return {Image(context, {.size = size, .usage = Usage::eSampled | Usage::eTransferSrc | Usage::eTransferDst}),
          Buffer(context, rgba_bytes(size), vk::BufferUsageFlagBits::eTransferSrc, Residence::kHost), size};
}

SlotMemory describe_memory(const Memory& memory, Size size) {
  return {memory.descriptor.number(), memory.bytes, memory.mapped, size};
}

SlotMemory describe_image(const IncomingImage& incoming) {
  return describe_memory(*incoming.staging.handle ? incoming.staging.memory : incoming.image.memory,
                         incoming.image.size);
}

Descriptor export_semaphore(const Context& context, vk::Semaphore semaphore) {
  return Descriptor(
      context.device().getSemaphoreFdKHR({semaphore, vk::ExternalSemaphoreHandleTypeFlagBits::eOpaqueFd}));
}

}  // namespace

SlotRing::SlotRing(const Context& context, Size camera, Size panorama)
    : context_(context), written_(make_timeline(context, context.shares())), done_(context.device().createFence({})) {
  for (Slot& slot : slots_) {
    slot.camera = make_incoming(context, camera);
    slot.panorama = make_incoming(context, panorama);
    slot.depth = make_incoming(context, camera);
    slot.frame = Buffer(context, sizeof(layout::SharedFrame),
                        vk::BufferUsageFlagBits::eStorageBuffer | vk::BufferUsageFlagBits::eIndirectBuffer,
                        context.shares() ? Residence::kExported : Residence::kHost);
  }
  if (!context.shares()) return;
  written_descriptor_ = export_semaphore(context, *written_);
  context.run([&](const Commands& commands) {
    for (Slot& slot : slots_) {
      for (Image* image : {&slot.camera.image, &slot.panorama.image, &slot.depth.image}) {
        if (*image->handle) image->transition(commands, vk::ImageLayout::eGeneral);
      }
      transfer_ownership(commands, slot, true);
    }
  });
}

RingDescription SlotRing::describe() const {
  RingDescription ring{{}, written_descriptor_.number()};
  for (const Slot& slot : slots_)
    ring.slots.push_back({describe_image(slot.camera), describe_image(slot.panorama),
                          describe_memory(slot.frame.memory, {}), describe_image(slot.depth)});
  return ring;
}

SlotTicket SlotRing::claim() {
  const int slot = newest_ ? 1 - newest_->slot : 0;
  return {slot, ++claims_};
}

void SlotRing::publish(const SlotTicket& ticket, Size panorama_used) {
  slots_.at(ticket.slot).panorama.used = panorama_used;
  newest_ = ticket;
  fresh_ = true;
}

Slot* SlotRing::acquire(const Commands& commands) {
  if (!newest_) return nullptr;
  Slot& slot = slots_.at(newest_->slot);
  if (context_.shares()) {
    transfer_ownership(commands, slot, false);
  } else if (std::exchange(fresh_, false)) {
    for (IncomingImage* incoming : {&slot.camera, &slot.panorama, &slot.depth}) {
      if (incoming->used.empty()) continue;
      incoming->image.copy_from(commands, incoming->staging, incoming->used);
      incoming->image.transition(commands, vk::ImageLayout::eShaderReadOnlyOptimal);
    }
  }
  return &slot;
}

void SlotRing::submit(const Commands& commands, const std::vector<vk::SemaphoreSubmitInfo>& signals) {
  const auto all = vk::PipelineStageFlagBits2::eAllCommands;
  std::vector<vk::SemaphoreSubmitInfo> waits;
  if (newest_ && context_.shares()) {
    transfer_ownership(commands, slots_.at(newest_->slot), true);
    waits.emplace_back(*written_, newest_->written, all);
  }
  commands.end();
  const vk::CommandBufferSubmitInfo buffer(*commands);
  context_.queue().submit2(vk::SubmitInfo2({}, waits, buffer, signals), *done_);
  pending_ = true;
}

void SlotRing::wait() {
  if (!pending_) return;
  // A thread that sleeps wakes 0.15 ms late, and a card is done about as soon as it could doze off.
  const auto watch_until = std::chrono::steady_clock::now() + std::chrono::milliseconds(context_.is_cpu() ? 0 : 2);
  while (std::chrono::steady_clock::now() < watch_until && done_.getStatus() == vk::Result::eNotReady) {
  }
  context_.wait_for(done_);
  pending_ = false;
}

void SlotRing::abandon_writer() {
  if (context_.shares() && newest_ && written_.getCounterValue() < newest_->written)
    context_.device().signalSemaphore({*written_, newest_->written});
}

void SlotRing::transfer_ownership(const Commands& commands, const Slot& slot, bool to_writer) const {
  const auto hand_over = [&](auto barrier) {
    return barrier.setSrcQueueFamilyIndex(to_writer ? context_.queue_family() : VK_QUEUE_FAMILY_EXTERNAL)
        .setDstQueueFamilyIndex(to_writer ? VK_QUEUE_FAMILY_EXTERNAL : context_.queue_family());
  };
  std::vector<vk::ImageMemoryBarrier2> images;
  for (const Image* image : {&slot.camera.image, &slot.panorama.image, &slot.depth.image}) {
    if (*image->handle) images.push_back(hand_over(full_barrier(*image->handle, image->layout, image->layout)));
  }
  const vk::ImageMemoryBarrier2& like = images.front();
  const vk::BufferMemoryBarrier2 buffer =
      hand_over(vk::BufferMemoryBarrier2(like.srcStageMask, like.srcAccessMask, like.dstStageMask, like.dstAccessMask,
                                         0, 0, *slot.frame.handle, 0, VK_WHOLE_SIZE));
  commands.pipelineBarrier2({{}, {}, buffer, images});
}

}  // namespace orrery::render
