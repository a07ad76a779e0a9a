#pragma once

#include <array>
#include <chrono>

#include "exec/device.hpp"

namespace orrery {

/// Everything of a CPU executor but its launches. Work is done by the time it has been queued.
class HostDevice : public Device {
 public:
  Allocation allocate(std::size_t bytes) override;
  Allocation allocate_pinned(std::size_t bytes) override { return allocate(bytes); }
  void copy(void* to, const void* from, std::size_t bytes) override;
  void copy_rows(void* to, std::size_t to_step, const void* from, std::size_t from_step, std::size_t bytes,
                 std::size_t rows) override;
  void clear(void* memory, std::size_t bytes) override;
  bool holds(const void* /*memory*/) override { return true; }
  void wait() override {}
  void mark(int index) override;
  float milliseconds_between(int first, int last) override;
  void replay(int /*key*/, const Enqueue& enqueue) override { enqueue(); }
  void forget_replays() override {}
  void side_by_side(std::initializer_list<Enqueue> branches) override;
  void only_if(const bool* flag, const Enqueue& body) override;
  void timed(TimeSpan* span, const Enqueue& body) override;

 private:
  std::array<std::chrono::steady_clock::time_point, kMarks> marks_;
};

}  // namespace orrery
