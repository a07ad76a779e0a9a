// The host's part in markers: it searches whole frames for those that are not followed, and gives each a slot.
#pragma once

#include <functional>
#include <future>

#include "orrery/target.hpp"
#include "orrery/tracker_options.hpp"
#include "targets/fiducial/marker_slot.hpp"

namespace orrery {

/// A search takes many times as long as a frame on a card.
struct MarkerSearchOptions {
  int frames_per_search = 4;   ///< While some are followed, and none has come or gone.
  int frames_of_patience = 8;  ///< A lost one is still tried at its last place.
};

/// Call it only between frames. A live source is searched beside the frames, and a marker is then looked for near where
/// the search saw it. For a file the frame waits, so that runs repeat.
class MarkerSearch {
 public:
  MarkerSearch(const TrackerOptions& tracker, const MarkerSearchOptions& options)
      : format_(tracker.format), options_(options), live_(tracker.live), photos_(tracker.photos.has_value()) {}

  void add(int target, const MarkerSet& markers) { sets_.emplace_back(target, markers); }
  void reset(MarkerSlots& slots);

  /// `packed_pixels` gives the frame in host memory, and is called only if needed.
  void before_frame(MarkerSlots& slots, const std::function<const std::uint8_t*()>& packed_pixels);

 private:
  struct Found {
    std::size_t set;
    FoundMarker marker;
  };
  using Sets = std::vector<std::pair<int, MarkerSet>>;

  static std::vector<Found> search(const Sets& sets, const FrameFormat& format, const std::uint8_t* grey);
  /// Frees the slots of markers that have gone. Returns whether a search is due.
  bool review(MarkerSlots& slots);
  void order(const std::vector<Found>& found, MarkerSlots& slots);

  FrameFormat format_;
  MarkerSearchOptions options_;
  bool live_, photos_;
  Sets sets_;  ///< With their targets.
  std::array<int, kMaxMarkers> frames_unseen_{};
  int frames_until_search_ = 0;
  std::vector<std::uint8_t> grey_;
  std::future<std::vector<Found>> job_;  ///< Last, so that it ends before what it uses.
};

}  // namespace orrery
