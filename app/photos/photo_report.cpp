#include "photos/photo_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace orrery::app {

std::size_t count_panoramas(const std::vector<PhotoGroup>& groups) {
  return std::ranges::count_if(groups, [](const PhotoGroup& group) { return group.photos.size() > 1; });
}

std::string name_photos(const PhotoFiles& files, const PhotoGroup& group) {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> names;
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

std::string doubt_of(const PhotoFiles& files, const PhotoGroup& group) {
  constexpr float kPlainMisfit = 0.003F;
  if (group.misfit < kPlainMisfit) return "";
  const Calibration camera = usual_camera(group);
  return fmt::format("{} fit only to about {:.0f} pixels, so seams may show. {}", name_photos(files, group),
                     group.misfit * norm(to_vec2(camera.width, camera.height)),
                     files.is_flat()
                         ? "A mosaic needs a flat scene."
                         : "The camera must turn on the spot; --track flat is for one that moves over a plane.");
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
    if (const std::string doubt = doubt_of(files, group); !doubt.empty()) warn(doubt);
  }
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
