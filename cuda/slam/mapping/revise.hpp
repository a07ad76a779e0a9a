// The rivals of a part of the live map: each is returned only if it fits plainly better. The part's model says what of
// the lens may change.
#pragma once

#include <optional>

#include "reconstruction/workshop.hpp"
#include "slam/mapping/mapping_options.hpp"

namespace orrery {

class Reviser {
 public:
  /// `guess` is the camera as it was before any estimate.
  Reviser(const RevisionOptions& options, const Camera& guess, Workshop& workshop, DecisionLog& log)
      : options_(options), guess_(guess), workshop_(workshop), log_(log) {}

  /// For views that were taken for pure turns. The earliest that can be placed stays where it is, and those before it
  /// are not registered.
  std::optional<Reconstruction> with_travel(const Reconstruction& part) const;

  /// With a better lens. One that is `young` is also grown anew from all starts, since little parallax fits many.
  std::optional<Reconstruction> reviewed(const Reconstruction& part, bool young, float least_gain, bool may_zoom) const;

  /// For a part whose last view fits badly: with a zoom in these views, or with their motion found afresh.
  std::optional<Reconstruction> repaired(const Reconstruction& part, const std::vector<int>& views,
                                         bool may_zoom) const;

 private:
  RevisionOptions options_;
  Camera guess_;
  Workshop& workshop_;
  DecisionLog& log_;
};

}  // namespace orrery
