#include "orrery/photo_set.hpp"

#include <algorithm>

#include "library/arguments.hpp"
#include "photos/photo_stitcher.hpp"
#include "system/choose_device.hpp"

namespace orrery {
namespace {

const PhotoSetOptions& checked(const PhotoSetOptions& options) {
  const Arguments arguments("PhotoSet");
  arguments.require(options.motion == CameraMotion::kTurning || options.motion == CameraMotion::kFlat,
                    "the motion is unknown");
  arguments.require(options.backend >= BackendKind::kAuto && options.backend <= BackendKind::kCpu,
                    "the back end is unknown");
  arguments.require(options.mask.empty() || (options.mask_width > 0 && options.mask.size() % options.mask_width == 0),
                    "the mask is no whole number of rows of mask_width");
  if (options.camera) {
    arguments.camera(options.camera->calibration);
    arguments.require(options.camera->focal_deviation >= 0 && options.camera->focal_deviation < 10,
                      "the focal_deviation must be from 0 to 10");
  }
  return options;
}

}  // namespace

PhotoSet::PhotoSet(const PhotoSetOptions& options)
    : stitcher_(std::make_unique<PhotoStitcher>(choose_device(options.backend), checked(options))) {}
PhotoSet::PhotoSet(PhotoSet&& other) noexcept = default;
PhotoSet& PhotoSet::operator=(PhotoSet&& other) noexcept = default;
PhotoSet::~PhotoSet() = default;

int PhotoSet::size() const { return static_cast<int>(stitcher_->photos().size()); }

void PhotoSet::add(std::vector<Photo> photos) {
  const Arguments arguments("PhotoSet::add");
  arguments.require(size() + photos.size() <= kMaxPhotos, "a set holds at most 1000 photos");
  for (const Photo& photo : photos) {
    arguments.require(lesser(photo.width, photo.height) >= kMinImageSide &&
                          std::int64_t{photo.width} * photo.height <= kMaxPhotoPixels,
                      "a photo must have 64 pixels on each side, and at most 210 million");
    arguments.require(photo.read != nullptr, "a photo's read is empty");
    arguments.require(std::isfinite(photo.log_exposure.value_or(0)), "a photo's log_exposure is not finite");
  }
  stitcher_->add(std::move(photos));
}

std::vector<PhotoGroup> PhotoSet::solve(std::span<const int> left_out) {
  Arguments("PhotoSet::solve")
      .require(std::ranges::all_of(left_out, [&](int photo) { return photo >= 0 && photo < size(); }),
               "a photo that is left out is not in the set");
  return stitcher_->solve(left_out);
}

void PhotoSet::stitch(const PhotoGroup& group, const PanoramaOptions& options, const WritePanorama& write) {
  const std::vector<StudiedPhoto>& photos = stitcher_->photos();
  const Arguments arguments("PhotoSet::stitch");
  check_panorama("PhotoSet::stitch", options, stitcher_->is_flat());
  arguments.require(write != nullptr, "write is empty");
  arguments.require(!group.photos.empty() && group.photos.size() <= kMaxPhotos, "the group has no photos, or too many");
  for (const PlacedPhoto& placed : group.photos) {
    arguments.require(placed.photo >= 0 && placed.photo < size() &&
                          arguments.camera(placed.camera).width == photos[placed.photo].photo.width &&
                          placed.camera.height == photos[placed.photo].photo.height,
                      "the group is not of this set");
  }
  stitcher_->stitch(group, options, write);
}

}  // namespace orrery
