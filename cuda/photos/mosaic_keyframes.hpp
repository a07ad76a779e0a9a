// Chooses the frames of a video that a mosaic needs. Each is matched against the nearest keyframes, and placed only
// well enough to tell how much of it is new.
#pragma once

#include "photos/chain.hpp"
#include "photos/photo_matcher.hpp"
#include "photos/piece_store.hpp"

namespace orrery {

class MosaicKeyframes {
 public:
  MosaicKeyframes(MakeDevice make_device, PhotoSetOptions options, int width, int height);

  /// Whether this frame is to be looked at. It is asked once for each.
  bool wants_frame() { return !full() && --skipped_ < 0; }
  void look_at(std::vector<Rgba> pixels);
  /// Whether the last frame that was placed shows anything that the keyframes do not.
  bool last_adds() const { return last_ && last_->overlap < kNothingNew; }
  void keep_last();

  bool full() const { return studied_.size() >= kMaxPhotos; }
  int count() const { return static_cast<int>(studied_.size()); }
  /// They can be read on any thread, and keep their pixels alive.
  std::vector<Photo> photos() const;

 private:
  static constexpr float kNothingNew = 0.9F;

  struct Candidate {
    StudiedPhoto studied;
    std::vector<Rgba> pixels;
    PlacedCamera placed;
    int island = 0;     ///< Keyframes whose places are known against each other have the same.
    float overlap = 0;  ///< The most with any of those.
  };

  /// Whether it matches any of these keyframes.
  bool place(Candidate& frame, const std::vector<int>& keyframes);
  std::vector<int> keyframes_to_try();
  void keep(Candidate frame);

  PhotoSetOptions options_;
  int width_, height_;
  Stitcher stitcher_;
  PhotoStudy study_{stitcher_, options_};
  std::vector<StudiedPhoto> studied_;
  Cameras cameras_;
  std::vector<int> islands_;
  PhotoMatcher matcher_{stitcher_.device(), studied_, options_.seed};
  std::shared_ptr<PieceStore> store_ = std::make_shared<PieceStore>(options_.memory_for_pixels / 2);
  std::optional<Candidate> last_;  ///< That was placed, unless it was kept.
  PlacedCamera last_place_{};
  int nearest_ = 0;  ///< The keyframe that gave that place.
  int skipped_ = 0, stride_ = 1;
  int lost_ = 0;  ///< Frames in a row.
};

}  // namespace orrery
