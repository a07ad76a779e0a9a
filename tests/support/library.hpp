// For tests of orrery::vision.
#pragma once

#include <vector>

#include "bench/problems.hpp"
#include "library/backend.hpp"

namespace orrery::test {

/// On the back end that the environment names.
Context make_context();

/// A context, and arrays in its device's own memory.
class Workbench {
 public:
  template <class T>
  std::span<T> upload(const std::vector<T>& values) {
    return {arena_.upload(values), values.size()};
  }

  template <class T>
  std::vector<T> download(std::span<T> values) {
    return Backend::of(context).device().read(values.data(), values.size());
  }

  Context context = make_context();

 private:
  Arena arena_{Backend::of(context).device()};
};

/// Every term of the lens model is in use.
constexpr Calibration kWideLens{1280, 720, 900, 905,
                                645,  355, 0,   {-0.28F, 0.08F, 1e-3F, -7e-4F, 0.01F, 0.02F, -0.01F, 5e-3F}};
constexpr Calibration kNoLens{1280, 720, 900, 905, 645, 355};

}  // namespace orrery::test
