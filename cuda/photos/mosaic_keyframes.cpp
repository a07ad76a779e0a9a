#include "photos/mosaic_keyframes.hpp"

#include <algorithm>
#include <numeric>

#include "exec/cpu_executor.hpp"

namespace orrery {
namespace {

/// A step towards the plane counts as much as one along it.
float mutual_overlap(const PlacedCamera& a, const PlacedCamera& b) {
  return lesser(overlap_of(a, b), overlap_of(b, a));
}

/// On the calling thread.
std::vector<Rgba> shrunk_on_host(const ColourImage& frame, int width, int height) {
  static const LightTables kTables = LightTables::make();
  std::vector<Rgba> pixels(static_cast<std::size_t>(width) * height);
  CpuExecutor own_thread(1);
  static_cast<Device&>(own_thread)
      .launch(teams_for_rows(height), ShrinkPicture{frame,
                                                    Shrinking::to(width, height, frame.width, frame.height),
                                                    &kTables,
                                                    {pixels.data(), width, height}});
  return pixels;
}

/// Calls `visit(range)` for the squares that a picture of this size is stored in.
template <class Visit>
void for_each_square(int width, int height, Visit visit) {
  constexpr int kSide = PieceStore::kSide;
  for (int y = 0; y < height; y += kSide) {
    for (int x = 0; x < width; x += kSide) visit(PixelRange{x, y, kSide, kSide} & PixelRange{0, 0, width, height});
  }
}

}  // namespace

MosaicKeyframes::MosaicKeyframes(MakeDevice make_device, PhotoSetOptions options, int width, int height)
    : options_(std::move(options)), width_(width), height_(height), stitcher_(make_device) {}

std::vector<int> MosaicKeyframes::keyframes_to_try() {
  constexpr int kSearched = 4;
  if (studied_.empty()) return {};
  std::vector<int> keyframes{nearest_};
  std::pair best{0.0F, nearest_};
  for (int i = 0; i < count(); ++i) {
    if (i != nearest_ && islands_[i] == islands_[nearest_])
      best = std::max(best, {mutual_overlap(last_place_, cameras_[i]), i});
  }
  if (best.first > 0) keyframes.push_back(best.second);
  for (int i = 0; i < kSearched && lost_ > 0; ++i) keyframes.push_back((lost_ * kSearched + i) % count());
  std::ranges::sort(keyframes);
  keyframes.erase(std::unique(keyframes.begin(), keyframes.end()), keyframes.end());
  return keyframes;
}

bool MosaicKeyframes::place(Candidate& frame, const std::vector<int>& keyframes) {
  if (keyframes.empty()) return false;
  std::vector<PhotoNumbers> wanted;
  wanted.reserve(keyframes.size());
  for (const int keyframe : keyframes) wanted.emplace_back(keyframe, count());
  studied_.push_back(frame.studied);
  const std::vector<std::optional<PhotoPair>> pairs = matcher_.match_anew(wanted);
  studied_.pop_back();
  const std::optional<PhotoPair>& best = *std::ranges::max_element(
      pairs, {}, [](const std::optional<PhotoPair>& pair) { return pair ? pair->strength : 0; });
  if (!best) return false;
  nearest_ = best->first;
  frame.placed.pose = pose_over_plane(best->matches, cameras_[nearest_], frame.placed.camera);
  frame.island = islands_[nearest_];
  for (int i = 0; i < count(); ++i) {
    if (islands_[i] == frame.island) frame.overlap = greater(frame.overlap, mutual_overlap(frame.placed, cameras_[i]));
  }
  return true;
}

void MosaicKeyframes::look_at(std::vector<Rgba> pixels) {
  constexpr float kLeastOverlap = 0.65F;
  constexpr int kMostStride = 4;
  constexpr int kPatience = 8;  // Lost frames, after which an island begins. The final solve may still join it.
  constexpr int kLeastFeatures = 50;
  const Photo size{width_, height_};
  const Shrinking small = PhotoStudy::small_size(size);
  Candidate frame{study_.study(size, small.width == width_
                                         ? pixels
                                         : shrunk_on_host({pixels.data(), width_, height_}, small.width, small.height)),
                  std::move(pixels),
                  {}};
  frame.placed = {frame.studied.camera, {Mat3::identity(), {}}};
  bool placed = place(frame, keyframes_to_try());
  if (!placed && last_adds()) {
    keep_last();
    placed = place(frame, {nearest_});
  }
  if (!placed) {
    stride_ = 1;
    if ((++lost_ % kPatience != 0 && !studied_.empty()) || frame.studied.queries < kLeastFeatures) return;
    frame.island = count();
    last_place_ = frame.placed;
    return keep(std::move(frame));
  }
  stride_ = lost_ == 0 && mutual_overlap(frame.placed, last_place_) > 0.85F ? lesser(stride_ + 1, kMostStride) : 1;
  skipped_ = stride_ - 1;
  lost_ = 0;
  last_place_ = frame.placed;
  if (frame.overlap < kLeastOverlap) return keep(std::move(frame));
  last_ = std::move(frame);
}

void MosaicKeyframes::keep_last() {
  if (last_) keep(std::move(*last_));
}

void MosaicKeyframes::keep(Candidate frame) {
  last_.reset();
  if (full()) return;
  std::vector<int> slots;
  const ColourImage image{frame.pixels.data(), width_, height_};
  for_each_square(width_, height_, [&](const PixelRange& range) {
    slots.push_back(store_->put(&image(range.left, range.top), width_, range.width, range.height));
  });
  frame.studied.photo.read = [store = store_, slots, width = width_, height = height_](
                                 int wanted_width, int wanted_height, const TakePixels& take) {
    std::vector<Rgba> pixels(static_cast<std::size_t>(width) * height);
    const ColourImage whole{pixels.data(), width, height};
    CpuExecutor host(1);
    auto slot = slots.begin();
    for_each_square(width, height, [&](const PixelRange& range) {
      store->copy(*slot++, {0, 0, range.width, range.height}, host, &whole(range.left, range.top), width);
    });
    if (wanted_width < width || wanted_height < height) pixels = shrunk_on_host(whole, wanted_width, wanted_height);
    take({0, 0, wanted_width, wanted_height}, pixels.data());
  };
  nearest_ = count();
  studied_.push_back(std::move(frame.studied));
  cameras_.push_back(frame.placed);
  islands_.push_back(frame.island);
}

std::vector<Photo> MosaicKeyframes::photos() const {
  std::vector<Photo> photos(studied_.size());
  std::ranges::transform(studied_, photos.begin(), &StudiedPhoto::photo);
  return photos;
}

}  // namespace orrery
