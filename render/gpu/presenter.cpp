#include "gpu/presenter.hpp"

namespace orrery::render {

Presenter::Presenter(const Context& drawing, const DeviceOptions& options)
    : drawing_(drawing),
      context_(options, Purpose::kPresenting),
      swapchain_(context_),
      copied_(make_timeline(drawing, false)),
      thread_([this] { present_offers(); }) {}

Presenter::~Presenter() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
}

vk::SemaphoreSubmitInfo Presenter::record_copy(const Commands& commands, Image& image) {
  {
    const std::lock_guard lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    const Copy* kept = taken_ != nullptr ? taken_ : offered_;
    recorded_ = &copies_.at(kept == copies_.data() ? 1 : 0);
    if (offered_ == recorded_) offered_ = nullptr;
  }
  if (recorded_->size != image.size) {
    recorded_->pixels =
        Buffer(drawing_, rgba_bytes(image.size), vk::BufferUsageFlagBits::eTransferDst, Residence::kHost);
    recorded_->size = image.size;
  }
  image.copy_to(commands, recorded_->pixels);
  recorded_->number = ++count_;
  return {*copied_, count_, vk::PipelineStageFlagBits2::eAllCommands};
}

void Presenter::offer() {
  const std::lock_guard lock(mutex_);
  offered_ = recorded_;
  changed_.notify_all();
}

bool Presenter::take_offer() {
  constexpr std::uint64_t kStepNs = 100'000'000;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return stopping_ || offered_ != nullptr; });
  if (stopping_) return false;
  const Copy& copy = *(taken_ = std::exchange(offered_, nullptr));
  lock.unlock();
  while (drawing_.device().waitSemaphores({{}, *copied_, copy.number}, kStepNs) == vk::Result::eTimeout) {
    if (stopping_) return false;
  }
  swapchain_.load(copy.pixels.memory.mapped, copy.size);
  lock.lock();
  taken_ = nullptr;
  return true;
}

void Presenter::present_offers() {
  try {
    while (take_offer()) swapchain_.show();
  } catch (const std::exception&) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
  }
}

}  // namespace orrery::render
