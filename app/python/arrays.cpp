#include "python/arrays.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <numeric>

#include "exec/device.hpp"

#ifdef ORRERY_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

namespace orrery::python {
namespace {

constexpr std::array<const char*, 3> kTypeKinds{"int", "uint", "float"};  // By DLPack's code.

std::string name_of(nb::dlpack::dtype type) {
  return fmt::format("{}{}", type.code < kTypeKinds.size() ? kTypeKinds.at(type.code) : "another type of ", type.bits);
}

/// Returns the one that was. Without a usable card it does nothing, and what comes next says why.
Card select_card([[maybe_unused]] int card) {
#ifdef ORRERY_WITH_CUDA
  if (int before = 0; cudaGetDevice(&before) == cudaSuccess && before != card && cudaSetDevice(card) == cudaSuccess)
    return before;
#endif
  return std::nullopt;
}

nb::ndarray<nb::array_api> empty_on_card(int card, const std::vector<std::size_t>& shape, char kind,
                                         std::uint8_t bytes) {
  const auto code = static_cast<std::uint8_t>(std::string_view("iuf").find(kind));
  const std::size_t count = std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
  const OnCard current(card);
  auto memory = std::make_unique<std::shared_ptr<void>>(allocate_on_card(count * bytes));
  void* data = memory->get();
  const nb::capsule owner(memory.release(),
                          [](void* own) noexcept { delete static_cast<std::shared_ptr<void>*>(own); });
  return {data,
          shape.size(),
          shape.data(),
          owner,
          nullptr,
          {code, static_cast<std::uint8_t>(8 * bytes), 1},
          nb::device::cuda::value,
          card};
}

}  // namespace

Card card_of(const Array& array) {
  return array.device_type() == nb::device::cuda::value ? Card(array.device_id()) : std::nullopt;
}

OnCard::OnCard(Card card) : before_(card ? select_card(*card) : std::nullopt) {}

OnCard::~OnCard() {
  if (before_) select_card(*before_);
}

Context make_context(Card card) {
  const OnCard current(card);
  return card ? Context::cuda() : Context::cpu();
}

std::shared_ptr<void> allocate_on_card(std::size_t bytes) {
  const std::unique_ptr<Device> device = make_cuda_device();
  std::shared_ptr<void> memory = device->allocate(bytes);
  device->wait();  // It is cleared on another stream than the one that fills it.
  return memory;
}

void* checked_data(const char* name, const Array& array, nb::dlpack::dtype type, const std::vector<int>& shape) {
  bool fits = array.ndim() == shape.size();
  bool contiguous = true;
  std::int64_t step = 1;
  for (std::size_t axis = array.ndim(); fits && axis-- > 0; step *= array.shape_ptr()[axis]) {
    fits = shape[axis] == kAnySize || array.shape_ptr()[axis] == shape[axis];
    contiguous = contiguous && (array.shape(axis) == 1 || array.stride(axis) == step);
  }
  if (!fits) {
    std::vector<std::string> sizes;
    sizes.reserve(shape.size());
    for (const int size : shape) sizes.push_back(size == kAnySize ? "any" : std::to_string(size));
    throw std::invalid_argument(fmt::format("{} must have the shape ({}), and has ({})", name, fmt::join(sizes, ", "),
                                            fmt::join(std::span(array.shape_ptr(), array.ndim()), ", ")));
  }
  if (array.dtype() != type)
    throw std::invalid_argument(
        fmt::format("{} must be of {}, and is of {}", name, name_of(type), name_of(array.dtype())));
  if (!contiguous && array.size() > 0) throw std::invalid_argument(fmt::format("{} must be contiguous", name));
  return const_cast<void*>(array.data());
}

Calibration to_calibration(nb::handle camera) {
  const auto number = [&](const char* name) { return nb::cast<float>(camera.attr(name)); };
  Calibration own{nb::cast<int>(camera.attr("width")),
                  nb::cast<int>(camera.attr("height")),
                  number("fx"),
                  number("fy"),
                  number("cx"),
                  number("cy"),
                  number("skew")};
  own.lens_model = nb::cast<bool>(camera.attr("fisheye")) ? LensModel::kFisheye : LensModel::kRational;
  const auto terms = nb::cast<std::vector<float>>(camera.attr("distortion"));
  if (terms.size() > own.distortion.size() + own.prism_and_tilt.size())
    throw std::invalid_argument("a camera has at most 14 coefficients of distortion");
  for (std::size_t i = 0; i < terms.size(); ++i)
    (i < own.distortion.size() ? own.distortion.at(i) : own.prism_and_tilt.at(i - own.distortion.size())) = terms[i];
  return own;
}

nb::dict to_fields(const Calibration& camera) {
  const bool fisheye = camera.lens_model == LensModel::kFisheye;
  std::vector<float> terms(camera.distortion.begin(), camera.distortion.begin() + (fisheye ? 4 : 8));
  if (camera.prism_and_tilt != decltype(camera.prism_and_tilt){})
    terms.insert(terms.end(), camera.prism_and_tilt.begin(), camera.prism_and_tilt.end());
  nb::dict fields;
  fields["width"] = camera.width;
  fields["height"] = camera.height;
  fields["fx"] = camera.fx;
  fields["fy"] = camera.fy;
  fields["cx"] = camera.cx;
  fields["cy"] = camera.cy;
  fields["skew"] = camera.skew;
  fields["distortion"] = nb::tuple(nb::cast(terms));
  fields["fisheye"] = fisheye;
  return fields;
}

void bind_arrays(nb::module_& module) { module.def("empty_on_card", empty_on_card); }

}  // namespace orrery::python
