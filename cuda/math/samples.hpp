// Small statistics of a list, on the host.
#pragma once

#include <algorithm>
#include <vector>

namespace orrery {

/// The value that `share` of the values, which must not be empty, lie below.
template <class T>
T quantile(std::vector<T> values, double share) {
  const auto rank =
      std::min(static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size())), std::ssize(values) - 1);
  std::nth_element(values.begin(), values.begin() + rank, values.end());
  return values[rank];
}

template <class T>
T median(std::vector<T> values) {
  return quantile(std::move(values), 0.5);
}

/// At most `most` of the values, evenly spread, with the first and the last. `most` is at least two.
template <class T>
std::vector<T> thinned(std::vector<T> values, std::size_t most) {
  if (values.size() <= most) return values;
  for (std::size_t i = 1; i < most; ++i) values[i] = values[i * (values.size() - 1) / (most - 1)];
  values.erase(values.begin() + static_cast<std::ptrdiff_t>(most), values.end());
  return values;
}

}  // namespace orrery
