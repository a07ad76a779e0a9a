#pragma once

#include <span>
#include <type_traits>

#include "exec/device.hpp"
#include "orrery/warp.hpp"

namespace orrery {

/// Brings one call's arrays into the device's memory, if they are not there, and its results back.
class Staging {
 public:
  /// Device memory that is kept from call to call.
  struct Buffer {
    Allocation memory{nullptr, nullptr};
    std::size_t bytes = 0;
  };

  Staging(Device& device, std::vector<Buffer>& buffers) : device_(device), buffers_(buffers) {}

  /// An array of constants is an input, and any other an output, all of which must be written.
  template <class T>
  T* place(std::span<T> values) {
    return place(ImageView<T>{values.data(), static_cast<int>(values.size()), 1}).data;
  }

  /// The result has its `row_bytes`.
  template <class T>
  ImageView<T> place(ImageView<T> image) {
    const std::size_t bytes =
        sizeof(T) * static_cast<std::size_t>(image.width) * static_cast<std::size_t>(image.channels);
    const Rows rows =
        place({const_cast<std::remove_const_t<T>*>(image.data), image.row_bytes > 0 ? image.row_bytes : bytes, bytes,
               static_cast<std::size_t>(image.height)},
              std::is_const_v<T>);
    return {static_cast<T*>(rows.data), image.width, image.height, image.channels, rows.step};
  }

  /// Copies the outputs back, and waits if any array was on the host.
  void finish();

 private:
  struct Rows {
    void* data;
    std::size_t step, bytes, count;
  };

  Rows place(const Rows& rows, bool input);
  void copy(const Rows& to, const Rows& from);

  Device& device_;
  std::vector<Buffer>& buffers_;
  std::size_t used_ = 0;
  std::vector<std::pair<Rows, Rows>> outputs_;  ///< On the host, and on the device.
};

}  // namespace orrery
