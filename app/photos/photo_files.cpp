#include "photos/photo_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "camera/calibrations.hpp"
#include "exec/parallel.hpp"
#include "media/photo_folder.hpp"
#include "session/mask.hpp"

namespace orrery::app {
namespace {

/// Of several failures, it throws the first file's.
std::vector<PhotoHeader> read_headers(const std::vector<std::string>& paths, const std::set<int>& unread) {
  std::vector<PhotoHeader> headers(paths.size());
  const auto read = [&](int i) {
    if (unread.contains(i)) return;
    const std::string file = read_photo_file(paths[i]);
    headers[i] = read_photo_header(paths[i], std::as_bytes(std::span(file)));
    const PhotoHeader& own = headers[i];
    if (std::int64_t{own.width} * own.height > kMaxPhotoPixels && !own.is_own_panorama)
      throw FileError(paths[i], fmt::format("it is {}x{}, and a photo can have at most {} megapixels", own.width,
                                            own.height, kMaxPhotoPixels / 1'000'000));
  };
  try {
    in_parallel(paths.size(), 2, read);
  } catch (const FileError&) {
    for (int i = 0; i < std::ssize(paths); ++i) read(i);
  }
  return headers;
}

const char* refusal_of(const PhotoHeader& header) {
  if (header.is_own_panorama) return "it is a panorama that Orrery wrote";
  return std::min(header.width, header.height) < kMinImageSide ? "it has under 64 pixels on a side" : nullptr;
}

}  // namespace

PhotoFiles::PhotoFiles(std::vector<std::string> paths, const TrackingChoice& choice, BackendKind backend,
                       StepProgress progress, const std::set<int>& unread)
    : paths_(std::move(paths)), inputs_{calibration_file(choice.camera), choice.mask}, progress_(std::move(progress)) {
  if (paths_.size() > kMaxPhotos)
    throw FileError(paths_[kMaxPhotos], fmt::format("a set can have at most {} photos", kMaxPhotos));
  headers_ = read_headers(paths_, unread);
  std::vector<PhotoHeader> own;
  for (int i = 0; i < std::ssize(paths_); ++i) {
    if (!headers_[i].is_own_panorama) inputs_.push_back(paths_[i]);
    if (refusals_.emplace_back(unread.contains(i) ? "it was not chosen" : refusal_of(headers_[i])) != nullptr) continue;
    files_.push_back(i);
    own.push_back(headers_[i]);
    in_srgb_ = in_srgb_ || own.back().profile != own.front().profile;
  }
  if (own.empty()) throw FileError(paths_.at(0), std::string(refusals_[0]) + ", and there is no other photo");
  const PhotoHeader usual = usual_header(own);
  options_ = {.motion = choice.track == TrackMode::kFlat ? CameraMotion::kFlat : CameraMotion::kTurning,
              .camera = given_camera(choice, {usual.width, usual.height, usual.turn}),
              .backend = backend,
              .seed = choice.seed,
              .on_progress = [progress = progress_, step = step_](float share) { progress(*step, share); }};
  if (!choice.mask.empty()) {
    const int shrink = 1 + std::max(usual.width, usual.height) / 2048;
    options_.mask_width = usual.width / shrink;
    options_.mask = read_mask(choice.mask, {options_.mask_width, usual.height / shrink});
  }
  for (const int file : files_) waiting_.push_back(photo_of(file, usual));
}

Photo PhotoFiles::photo_of(int file, const PhotoHeader& usual) const {
  const PhotoHeader& header = headers_[file];
  Uprighting turn = header.turn;
  float focal_px = header.tags.focal_px;
  if (const std::optional<CameraPrior>& given = options_.camera) {
    if (std::minmax(header.width, header.height) == std::minmax(usual.width, usual.height))
      focal_px = given->calibration.fx;
    // A calibration belongs to the sensor.
    if (turn != usual.turn && same_sensor(usual, header) && is_off_centre(to_camera(given->calibration))) {
      turn = usual.turn;
      warn(paths_[file] +
           ": it is tagged as held another way than the other images, so it is turned to match them, and its pose is "
           "that of the turned image");
    }
  }
  const auto [width, height] = header.size_after(turn);
  const auto read = [path = paths_[file], turn, in_srgb = in_srgb_, size = std::pair(width, height)](
                        int wanted_width, int wanted_height, const TakePixels& take) {
    const std::string bytes = read_photo_file(path);
    if (read_photo_header(path, std::as_bytes(std::span(bytes))).size_after(turn) != size)
      throw FileError(path, "it has changed since it was first read");
    decode_photo(path, std::as_bytes(std::span(bytes)), {turn, wanted_width, wanted_height, in_srgb, true}, take);
  };
  return {width, height, focal_px, header.tags.log_exposure, read};
}

int PhotoFiles::number_in_set(int file) const {
  return static_cast<int>(std::ranges::lower_bound(files_, file) - files_.begin());
}

std::vector<PhotoGroup> PhotoFiles::solve(const std::vector<int>& left_out) {
  if (!set_) set_.emplace(options_);
  *step_ = "reading the photos";
  if (set_->size() == 0) set_->add(waiting_);
  *step_ = "matching the photos";
  std::vector<int> numbers;
  for (const int file : left_out) {
    if (refusals_.at(file) == nullptr) numbers.push_back(number_in_set(file));
  }
  std::vector<PhotoGroup> groups = set_->solve(numbers);
  if (groups.empty()) throw FileError(paths_[0], "all photos are left out");
  for (PhotoGroup& group : groups) {
    for (PlacedPhoto& placed : group.photos) placed.photo = files_[placed.photo];
  }
  return groups;
}

void PhotoFiles::stitch(PhotoGroup group, const PanoramaOptions& options, const WritePanorama& write) {
  progress_("finding the seams", 0);
  for (PlacedPhoto& placed : group.photos) placed.photo = number_in_set(placed.photo);
  if (set_) set_->stitch(group, options, write);
}

Provenance PhotoFiles::provenance_of(const PhotoGroup& group) const {
  // The first that was taken, of those that tell the most.
  const PlacedPhoto first = std::ranges::min(group.photos, {}, [&](const PlacedPhoto& placed) {
    const ExifTags& tags = headers_[placed.photo].tags;
    return std::tuple(tags.date.empty(), !tags.latitude, tags.model.empty(), tags.date);
  });
  return {paths_[first.photo], in_srgb_ ? "" : headers_[first.photo].profile};
}

Calibration usual_camera(const PhotoGroup& group) {
  std::vector<PhotoHeader> sizes;
  sizes.reserve(group.photos.size());
  for (const PlacedPhoto& placed : group.photos) sizes.push_back({placed.camera.width, placed.camera.height});
  const PhotoHeader usual = usual_header(sizes);
  std::vector<Calibration> cameras;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (same_size(sizes[i], usual)) cameras.push_back(group.photos[i].camera);
  }
  std::ranges::sort(cameras, {}, &Calibration::fx);
  return cameras[cameras.size() / 2];
}

}  // namespace orrery::app
