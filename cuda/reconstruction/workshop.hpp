// What the steps of one solve share.
#pragma once

#include "bundle/bundle_adjuster.hpp"
#include "exec/cpu_executor.hpp"
#include "exec/decision_log.hpp"
#include "exec/parallel.hpp"
#include "reconstruction/shots.hpp"

namespace orrery {

/// Hears the share of the work that is done. Once it returns false, all that only refines is left out.
using SolveProgress = std::function<bool(float)>;

class Workshop {
 public:
  Workshop(Frames clip, const ReconstructionOptions& thresholds, Device& device, DecisionLog& decisions,
           SolveProgress progress)
      : frames(clip), options(thresholds), log(decisions), whole(device), progress_(std::move(progress)) {}

  /// The next `report`s are of a task that takes this share of all the work, after the one before.
  void begin_task(float share) {
    done_ += task_;
    task_ = share;
  }
  void report(float share_of_task) {
    reported_ = std::max(reported_, std::min(done_ + share_of_task * task_, 1.0F));
    hurried_ = hurried_ || (progress_ && !progress_(reported_));
  }
  bool hurried() const { return hurried_; }

  const Frames frames;
  const ReconstructionOptions options;
  DecisionLog& log;
  BundleAdjuster whole;  ///< For all of a map's views.
  /// For a few, whose adjustment is shorter than the way to a card.
  BundleAdjuster local{host_};

 private:
  CpuExecutor host_{host_pool()};
  SolveProgress progress_;
  float done_ = 0, task_ = 0, reported_ = 0;
  bool hurried_ = false;
};

}  // namespace orrery
