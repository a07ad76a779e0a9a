#include "targets/fiducial/marker_search.hpp"

#include <algorithm>
#include <map>

#include "exec/job.hpp"
#include "math/grey_frame.hpp"

namespace orrery {

void MarkerSearch::reset(MarkerSlots& slots) {
  job_ = {};
  slots = {};
  frames_until_search_ = 0;
}

/// A marker belongs to the first set that holds it, unless a later one names fewer.
std::vector<MarkerSearch::Found> MarkerSearch::search(const Sets& sets, const FrameFormat& format,
                                                      const std::uint8_t* grey) {
  std::map<std::string, std::vector<FoundMarker>> by_dictionary;
  for (const auto& [target, set] : sets) {
    if (!by_dictionary.contains(set.dictionary))
      by_dictionary[set.dictionary] = find_markers({grey, format.width, format.height}, set.dictionary);
  }
  std::vector<Found> found;
  for (const auto& [dictionary, markers] : by_dictionary) {
    for (const FoundMarker& marker : markers) {
      std::optional<std::pair<int, std::size_t>> best;
      for (std::size_t i = 0; i < sets.size(); ++i) {
        const MarkerSet& set = sets[i].second;
        const std::pair own{set.last_id - set.first_id, i};
        if (set.dictionary == dictionary && marker.id >= set.first_id && marker.id <= set.last_id)
          best = std::min(own, best.value_or(own));
      }
      if (best) found.push_back({best->second, marker});
    }
  }
  return found;
}

bool MarkerSearch::review(MarkerSlots& slots) {
  int wanted = 0;
  for (const auto& [target, set] : sets_) wanted += set.last_id + 1 - set.first_id;
  int followed = 0;
  bool changed = false;
  for (int i = 0; i < kMaxMarkers; ++i) {
    MarkerOrder& order = slots.orders.at(i);
    if (!order.active) continue;
    const TargetResult& result = slots.results.at(i);
    int& unseen = frames_unseen_.at(i);
    // One that the search finds and the kernels refuse is no news.
    changed = changed || (result.seen ? !result.followed : unseen == 0);
    followed += result.seen ? 1 : 0;
    unseen = result.seen ? 0 : unseen + 1;
    order.fresh = order.detected = false;
    if (unseen > options_.frames_of_patience) order = {};
  }
  frames_until_search_ = changed || followed == 0 || photos_ ? 0 : std::max(frames_until_search_ - 1, 0);
  return frames_until_search_ == 0 && followed < std::min(wanted, kMaxMarkers);
}

void MarkerSearch::order(const std::vector<Found>& found, MarkerSlots& slots) {
  for (const auto& [set, marker] : found) {
    const int target = sets_[set].first;
    auto* slot = std::ranges::find_if(slots.orders, [&, id = marker.id](const MarkerOrder& own) {
      return own.active && own.target == target && own.id == id;
    });
    if (slot == slots.orders.end()) {
      slot = std::ranges::find(slots.orders, false, &MarkerOrder::active);
      if (slot == slots.orders.end()) continue;
      *slot = {true, true, false, target, marker.id, marker_code(sets_[set].second.dictionary, marker.id)};
      frames_unseen_.at(slot - slots.orders.begin()) = 1;
    }
    slot->detected = true;
    slot->corners = marker.corners;
  }
}

void MarkerSearch::before_frame(MarkerSlots& slots, const std::function<const std::uint8_t*()>& packed_pixels) {
  if (sets_.empty()) return;
  const bool due = review(slots) || photos_;
  if (is_done(job_)) order(job_.get(), slots);
  if (!due || job_.valid()) return;
  frames_until_search_ = options_.frames_per_search;
  const std::uint8_t* grey = grey_frame(format_, packed_pixels(), grey_).pixels;
  if (!live_) return order(search(sets_, format_, grey), slots);
  job_ = std::async(std::launch::async, search, sets_, format_, grey);
}

}  // namespace orrery
