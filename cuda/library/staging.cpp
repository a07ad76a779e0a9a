#include "library/staging.hpp"

namespace orrery {

Staging::Rows Staging::place(const Rows& rows, bool input) {
  const std::size_t bytes = rows.bytes * rows.count;
  if (bytes == 0 || device_.holds(rows.data)) return rows;
  if (used_ == buffers_.size()) buffers_.emplace_back();
  Buffer& buffer = buffers_[used_++];
  if (buffer.bytes < bytes) {
    buffer = {};
    buffer = {device_.allocate(bytes), bytes};
  }
  const Rows placed{buffer.memory.get(), rows.bytes, rows.bytes, rows.count};
  if (input) {
    copy(placed, rows);
  } else {
    outputs_.emplace_back(rows, placed);
  }
  return placed;
}

void Staging::finish() {
  for (const auto& [host, device] : outputs_) copy(host, device);
  if (used_ > 0) device_.wait();
}

void Staging::copy(const Rows& to, const Rows& from) {
  device_.copy_rows(to.data, to.step, from.data, from.step, from.bytes, from.count);
}

}  // namespace orrery
