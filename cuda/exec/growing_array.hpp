#pragma once

#include "exec/device.hpp"

namespace orrery {

/// Device memory for an array whose size is not known beforehand. It grows in large steps, since freeing stalls a card.
template <class T>
class GrowingArray {
 public:
  explicit GrowingArray(Device& device) : device_(device) {}

  /// Room for so many. What it held may be lost.
  T* reserve(std::size_t count) {
    if (count > capacity_) {
      device_.wait();
      capacity_ = 0;
      memory_.reset();
      memory_ = device_.allocate((count + count / 2) * sizeof(T));
      capacity_ = count + count / 2;
    }
    return data();
  }

  /// The values must stay until the device's `wait`.
  T* upload(const std::vector<T>& values) {
    if (!values.empty()) device_.copy(reserve(values.size()), values.data(), values.size() * sizeof(T));
    return data();
  }

  T* data() const { return static_cast<T*>(memory_.get()); }

 private:
  Device& device_;
  Allocation memory_{nullptr, nullptr};
  std::size_t capacity_ = 0;
};

}  // namespace orrery
