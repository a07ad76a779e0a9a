// A set of photos in the window: solved and previewed beside the loop, anew whenever its user changes something.
#pragma once

#include <atomic>
#include <future>
#include <set>

#include "outputs/panorama_export.hpp"
#include "ui/preview.hpp"

namespace orrery::app {

class PhotoDraft {
 public:
  struct Choices {
    std::vector<std::string> paths;
    std::set<int> left_out;
    bool flat = false, crop = false;
    Projection projection = Projection::kSphere;
    std::size_t panorama = 0;  ///< Of several, from the largest on.

    bool operator==(const Choices&) const = default;
  };

  struct Result {
    Choices choices;
    std::vector<PhotoGroup> groups;    ///< The chosen one first.
    std::vector<const char*> reasons;  ///< For each photo: why it is not in that, or else null.
    std::size_t panoramas = 0;
    std::string doubt;  ///< Of how well they fit.
    Preview preview;
  };

  /// `tracking` gives the camera, the mask and the seed.
  PhotoDraft(Choices first, TrackingChoice tracking, BackendKind backend);
  PhotoDraft(const PhotoDraft&) = delete;
  PhotoDraft& operator=(const PhotoDraft&) = delete;
  ~PhotoDraft();

  /// Between frames. Returns whether there is anything new to show.
  bool poll();
  /// What is being done, and what share of that is done.
  std::optional<std::pair<const char*, float>> progress() const;
  /// It may be of earlier choices.
  const std::optional<Result>& result() const { return result_; }
  const std::string& failure() const { return failure_; }

  bool can_save() const { return result_ && result_->choices == choices && !progress(); }
  /// Writes the panorama at its full size, from any thread, and returns a line that describes it. The draft waits for
  /// that, but need not outlive it.
  std::function<std::string(const std::string& path)> saving(PanoramaWish wish);

  Choices choices;

 private:
  /// One job at a time uses it.
  struct Work {
    std::optional<PhotoFiles> files;
    std::set<int> unread;  ///< By those files: what was left out when they were opened, as a damaged one must be.
    Choices solved;
    std::vector<PhotoGroup> groups;
    std::atomic<const char*> step = "";
    std::atomic<float> share = 0;
    std::atomic<bool> stale = false, saving = false;
  };

  Result work_out(const Choices& wanted) const;

  TrackingChoice tracking_;
  BackendKind backend_;
  std::shared_ptr<Work> work_ = std::make_shared<Work>();
  Choices started_;
  std::optional<Result> result_;
  std::string failure_;
  std::future<Result> job_;  ///< Last, so that it ends before what it uses.
};

}  // namespace orrery::app
