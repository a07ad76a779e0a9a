// Python's arrays, through DLPack, as the library's views. A wrong one throws std::invalid_argument with its name.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "orrery/vision.hpp"

namespace orrery::python {

namespace nb = nanobind;

using Array = nb::ndarray<nb::ro>;
/// A CUDA device's number, or nothing for the host.
using Card = std::optional<int>;

Card card_of(const Array& array);

/// While it lives, that card is CUDA's current one.
class OnCard {
 public:
  explicit OnCard(Card card);
  OnCard(const OnCard&) = delete;
  OnCard& operator=(const OnCard&) = delete;
  ~OnCard();

 private:
  Card before_;
};

/// On CUDA's default stream, which DLPack puts after the work that made an array.
Context make_context(Card card);

/// On the current one.
std::shared_ptr<void> allocate_on_card(std::size_t bytes);

constexpr int kAnySize = -1;

/// It must be contiguous, and of that type and shape.
void* checked_data(const char* name, const Array& array, nb::dlpack::dtype type, const std::vector<int>& shape);

/// An array of `Number`s, of the shape (N, `inner`...), as N `Element`s.
template <class Element, class Number>
std::span<Element> rows_of(const char* name, const Array& array, std::vector<int> inner) {
  inner.insert(inner.begin(), kAnySize);
  auto* data = static_cast<Element*>(checked_data(name, array, nb::dtype<Number>(), inner));
  return {data, array.shape(0)};
}

/// Of the shape (height, width) or (height, width, channels).
template <class T>
ImageView<T> image_of(const char* name, const Array& array) {
  const std::vector<int> shape(array.ndim() == 3 ? 3 : 2, kAnySize);
  auto* data = static_cast<T*>(checked_data(name, array, nb::dtype<std::remove_const_t<T>>(), shape));
  const auto side = [&](std::size_t axis) { return axis < array.ndim() ? static_cast<int>(array.shape(axis)) : 1; };
  return {data, side(1), side(0), side(2)};
}

/// Between the library's calibration and the fields of orrery.Camera.
Calibration to_calibration(nb::handle camera);
nb::dict to_fields(const Calibration& camera);

void bind_arrays(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_session(nb::module_& module);

}  // namespace orrery::python
