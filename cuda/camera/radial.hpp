// Brown's radial distortion.
#pragma once

#include "orrery/geometry.hpp"

namespace orrery {

template <class X, class Term, class... More>
ORRERY_HD Term horner(const X& x, const Term& first, const More&... more) {
  if constexpr (sizeof...(more) == 0) {
    return first;
  } else {
    return first + x * horner(x, more...);
  }
}

/// 1 + k1 r2 + k2 r2^2 + ...: the factor from an ideal point, at this squared radius, to the distorted one.
template <class Radius, class Term, class... More>
ORRERY_HD Term radial_gain(const Radius& r2, const Term& k1, const More&... more) {
  return Radius(1) + r2 * horner(r2, k1, more...);
}

}  // namespace orrery
