#include "photos/photo_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "math/samples.hpp"

namespace orrery::app {

std::size_t count_panoramas(const std::vector<PhotoGroup>& groups) {
  return std::ranges::count_if(groups, [](const PhotoGroup& group) { return group.photos.size() > 1; });
}

std::string name_photos(const PhotoFiles& files, const PhotoGroup& group) {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> names;
  names.reserve(group.photos.size());
  for (const PlacedPhoto& placed : group.photos)
    names.push_back(std::filesystem::path(files.paths()[placed.photo]).filename());
  if (names.size() > kMostNamed) names = {names[0], names[1], "...", names.back()};
  return fmt::format("{} photos ({})", group.photos.size(), fmt::join(names, ", "));
}

std::vector<const char*> reasons_left_out(const PhotoFiles& files, const std::vector<PhotoGroup>& groups,
                                          std::size_t wanted) {
  std::vector<const char*> reasons(files.paths().size());
  for (int i = 0; i < std::ssize(reasons); ++i) reasons[i] = files.refusal(i);
  for (std::size_t i = wanted; i < groups.size(); ++i) {
    for (const PlacedPhoto& placed : groups[i].photos)
      reasons[placed.photo] =
          groups[i].photos.size() > 1 ? "it belongs to another panorama" : "it could not be matched to the others";
  }
  return reasons;
}

void require_panorama(const std::string& name, const std::vector<PhotoGroup>& groups) {
  if (groups.size() > 1 && count_panoramas(groups) == 0)
    throw FileError(
        name,
        "there is no panorama, since no two of the photos could be matched. They must overlap, and share some detail");
}

std::string doubt_of(const PhotoGroup& group, CameraMotion motion, bool given_camera) {
  constexpr float kPlainMisfit = 0.003F;
  constexpr float kSlanted = 25;  // Degrees.
  constexpr float kGrazing = 50;
  const bool flat = motion == CameraMotion::kFlat;
  if (group.misfit > kPlainMisfit) {
    const Calibration camera = usual_camera(group);
    return fmt::format("the views fit only to about {:.0f} pixels, so seams may show. {}{}",
                       group.misfit * norm(to_vec2(camera.width, camera.height)),
                       given_camera ? "The given focal length may be wrong. " : "",
                       flat ? "A mosaic needs a flat scene."
                            : "The camera must turn on the spot; --track flat is for one that moves over a plane.");
  }
  std::vector<float> slants;
  slants.reserve(group.photos.size());
  for (const PlacedPhoto& placed : group.photos)
    slants.push_back(std::acos(clamp((group.plane_from_world * placed.world_from_camera).rotation.z.z, -1.0F, 1.0F)) *
                     180 / kPi);
  const float slant = flat ? median(slants) : 0;
  if (slant > kGrazing)
    return fmt::format(
        "the plane is seen at a slant of {:.0f} degrees, so its far parts are smeared or cut off. A mosaic needs views "
        "from above.",
        slant);
  return slant > kSlanted && !group.focal_known
             ? "the plane is seen at a slant, and the views do not tell the focal length, so the mosaic may be "
               "stretched. --camera or --fov gives the true one."
             : "";
}

void warn_of_groups(const PhotoFiles& files, const std::vector<PhotoGroup>& groups, std::size_t wanted) {
  const std::vector<const char*> reasons = reasons_left_out(files, groups, std::max(count_panoramas(groups), wanted));
  for (std::size_t i = 0; i < reasons.size(); ++i) {
    if (reasons[i] != nullptr)
      warn(fmt::format("{}: it is left out of the panorama, since {}", files.paths()[i], reasons[i]));
  }
  if (const std::size_t count = count_panoramas(groups); count > wanted) {
    warn(fmt::format("the photos hold {} panoramas, and only the largest is used; --all-panoramas writes each", count));
    for (std::size_t i = wanted; i < count; ++i) warn("another panorama: " + name_photos(files, groups[i]));
  }
  for (const PhotoGroup& group : std::span(groups).first(wanted)) {
    warn_of_gap(group.turn_gap);
    if (const std::string doubt = doubt_of(group, files.motion(), files.has_given_camera()); !doubt.empty())
      warn(name_photos(files, group) + ": " + doubt);
  }
}

PhotoGroup solve_for_panorama(const std::string& name, PhotoFiles& files) {
  std::vector<PhotoGroup> groups = files.solve();
  require_panorama(name, groups);
  warn_of_groups(files, groups, 1);
  return std::move(groups.front());
}

void warn_of_gap(float turn_gap) {
  if (const float degrees = turn_gap * 180 / kPi; degrees > 1) {
    warn(
        fmt::format("a full turn missed its start by {:.1f} degrees, so the given focal length may be {:.1f}% off; "
                    "without --camera and --fov it is estimated",
                    degrees, degrees / 3.6F));
  }
}

}  // namespace orrery::app
