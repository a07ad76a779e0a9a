// Bundle adjustment by Levenberg and Marquardt's method, with the points eliminated by the Schur complement.
#pragma once

#include "bundle/bundle.hpp"
#include "exec/device.hpp"

namespace orrery {

struct AdjustmentOptions {
  BundleFreedom freedom;
  int max_steps = 20;       ///< Those that fail count too.
  float tolerance = 1e-3F;  ///< It stops once a step gains less than this share of the cost.
};

struct AdjustmentSummary {
  double initial_cost = 0, final_cost = 0;
  int steps = 0;
  bool converged = false;
};

/// It keeps its memory from one bundle to the next.
class BundleAdjuster {
 public:
  explicit BundleAdjuster(Device& device) : device_(device) {}

  /// The cost never rises. The same bundle gives the same result on the same kind of device.
  AdjustmentSummary adjust(Bundle& bundle, const AdjustmentOptions& options);

 private:
  Device& device_;
  Allocation memory_{nullptr, nullptr};
  std::size_t capacity_ = 0;
};

}  // namespace orrery
