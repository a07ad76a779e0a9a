#include "targets/target_tracker.hpp"

#include <algorithm>

#include "targets/fiducial/follow_markers.hpp"
#include "targets/planar/conclude_target.hpp"
#include "targets/planar/record_target.hpp"
#include "targets/planar/sample_target.hpp"
#include "targets/planar/target_focal.hpp"

namespace orrery {
namespace {

TargetViews searching(TargetViews views, TargetSearch search) {
  views.search = search;
  return views;
}

}  // namespace

TargetTracker::TargetTracker(Device& device, const TargetViews& views, TargetSearch last)
    : device_(device),
      last_search_(last),
      detection_(arena_, kMaxAllTargets, kMaxFeatures, views.camera, views.ransac, Refinement::kSharp),
      views_(views) {
  views_.targets = models_;
  views_.memory = arena_.make<TargetMemory>(kMaxAllTargets);
  detected_ = views_;
  for (TargetViews* own : {&views_, &detected_}) {
    own->alignments = arena_.make<Alignment>(kMaxAllTargets);
    own->patches = arena_.make<Patches>(kMaxAllTargets);
  }
}

void TargetTracker::add(const Target& target) {
  device_.write(models_ + count_, learn_target(arena_, target, last_search_));
  ++count_;
  if (target.markers && marker_sets_++ == 0) markers_ = arena_.make<MarkerMemory>(kMaxMarkers);
}

std::vector<MarkerResult> TargetTracker::markers() const {
  std::vector<MarkerResult> seen;
  for (int i = 0; i < kMaxMarkers && marker_sets_ > 0; ++i) {
    const MarkerOrder& order = marker_slots_->orders.at(i);
    if (order.active && marker_slots_->results.at(i).seen) seen.push_back({marker_slots_->results.at(i), order.target});
  }
  std::ranges::sort(seen, {}, [](const MarkerResult& own) { return std::pair{own.target, own.marker}; });
  return seen;
}

TargetFits TargetTracker::fits() const {
  return {count_, views_.options, views_.input, models_, views_.alignments, views_.patches, views_.memory, markers_};
}

void TargetTracker::reset() const { device_.clear(views_.memory, sizeof(TargetMemory) * count_); }

TargetInput TargetTracker::make_input(double seconds, std::optional<TargetSearch> last,
                                      const FiducialCorners& corners) const {
  TargetInput input{seconds, last.has_value(), last == TargetSearch::kRare, {}};
  for (int i = 0; i < count_; ++i) {
    const int count = lesser(static_cast<int>(corners.at(i).size()), kMaxFeatures);
    std::copy_n(corners.at(i).begin(), count, corners_[i].begin());
    input.boards.at(i) = {corners_[i].data(), count};
  }
  return input;
}

void TargetTracker::enqueue_following() const {
  if (pictures() == 0) return;
  device_.launch(count_, PredictTarget{views_, votes_});
  device_.launch(count_ * VoteForShifts::kTeams, VoteForShifts{views_, votes_});
  device_.launch(count_, TakeShift{views_, votes_});
  enqueue_alignment(views_);
}

void TargetTracker::enqueue_followed_poses() const {
  if (pictures() > 0) enqueue_poses(views_, true);
  if (marker_sets_ == 0) return;
  device_.launch(kMaxMarkers, FollowMarkers{views_, marker_slots_, markers_});
  device_.launch(count_, ReportLeadMarker{views_, markers_});
}

void TargetTracker::enqueue_matches(const FeatureSet* frame, TargetSearch search) const {
  device_.launch(count_, ChooseTargetFeatures{searching(views_, search), references_});
  enqueue_matching(device_, frame, references_, count_, matches_);
  device_.launch(count_, GatherTargetMatches{searching(views_, search), frame, matches_, detection_.tables(), shapes_});
}

void TargetTracker::enqueue_detection() const {
  constexpr int kMaxSamples = 4096;
  detection_.enqueue(device_, kMaxSamples, count_);
}

void TargetTracker::enqueue_detected_poses(TargetSearch search) const {
  device_.launch(count_,
                 SeedFromDetection{searching(detected_, search), detection_.tables(), shapes_, detection_.fits()});
  enqueue_alignment(detected_);
  enqueue_poses(detected_, false);
}

void TargetTracker::enqueue_rare_search(const Enqueue& steps) const {
  if (last_search_ != TargetSearch::kRare) return;
  device_.launch(1, PlanRareSearch{searching(views_, TargetSearch::kRare), count_, wants_rare_search_});
  device_.only_if(wants_rare_search_, steps);
}

void TargetTracker::enqueue_report() const {
  if (pictures() == 0) return;
  device_.launch(count_, SettleRivalry{views_});
  device_.launch(count_, RecordTarget{views_});
}

void TargetTracker::enqueue_samples(const int* target) const {
  device_.launch(count_ > 0 ? TargetGrid::kCells : 0, SampleTarget{views_, target, samples_});
}

/// Takes every alignment that has begun to `kSettled`, or to `kIdle` if the target is not there.
void TargetTracker::enqueue_alignment(const AlignmentViews& views) const {
  constexpr int kPasses = 9;
  const int teams = greater(kMaxPatches / greater(pictures(), 1), 256);  // Even those that leave at once take time.
  for (int left = kPasses - 1; left >= 0; --left) {
    device_.launch(count_ * teams, MeasurePatches{views, teams});
    device_.launch(count_, StepAlignment{views, left});
  }
}

void TargetTracker::enqueue_poses(const TargetViews& views, bool followed) const {
  device_.launch(lesser(count_, 1), Refocus{views, count_, followed});
  device_.launch(count_, ConcludeTarget{views, followed, views_});
}

}  // namespace orrery
