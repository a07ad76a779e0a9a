#include "outputs/panorama_export.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "outputs/output_checks.hpp"
#include "session/advice.hpp"
#include "session/timings.hpp"

namespace orrery::app {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUnmatched = "it could not be matched to the others";

std::size_t count_panoramas(const std::vector<PhotoGroup>& groups) {
  return std::ranges::count_if(groups, [](const PhotoGroup& group) { return group.photos.size() > 1; });
}

std::string name_photos(const PhotoFiles& files, const PhotoGroup& group) {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> names;
  for (const PlacedPhoto& placed : group.photos) names.push_back(fs::path(files.paths()[placed.photo]).filename());
  if (names.size() > kMostNamed) names = {names[0], names[1], "...", names.back()};
  return fmt::format("{} photos ({})", group.photos.size(), fmt::join(names, ", "));
}

}  // namespace

PanoramaExport::PanoramaExport(std::string path, const PanoramaWish& wish) : path_(std::move(path)), options_(wish.options) {
  options_.max_side = max_side_of_panorama(path_);
}

WritePanorama PanoramaExport::writer(Provenance provenance, StepProgress progress) const {
  return [path = path_, written = written_, provenance = std::move(provenance), progress = std::move(progress)](
             const Panorama& panorama, const PanoramaStrips& strips) {
    *written = panorama;
    write_panorama(path, panorama, strips, provenance, [&](float share) {
      if (progress) progress("drawing the panorama", share);
    });
  };
}

std::string PanoramaExport::finish(const std::function<bool()>& stitch) const {
  bool made = false;
  try {
    made = stitch();
  } catch (const FileError&) {
    throw;
  } catch (const std::exception& error) {
    throw FileError(path_, "it could not be made: " + describe_failure(error));
  }
  if (!made)
    throw FileError(path_, "there is no panorama to write: no view of the scene was tracked since the start or the last reset");
  const Panorama& panorama = *written_;
  if (panorama.cut) warn(path_ + ": this projection ends 70 degrees from its centre; a sphere would show all that was seen");
  if (panorama.reduced < 1) {
    warn(fmt::format("{}: it has {:.0f}% of the source's detail, since a side can have at most {} pixels{}", path_,
                     std::floor(100 * panorama.reduced), options_.max_side,
                     options_.max_side < kMaxPanoramaSide ? " in a JPEG; a PNG or a TIFF can be larger" : ""));
  }
  if (panorama.views_left_out > 0) {
    warn(fmt::format("{}: views with much parallax were left out ({}). {}", path_, panorama.views_left_out,
                     advice_on_parallax(Footage::kBeingFilmed)));
  }
  return fmt::format("{}: {}x{}", path_, panorama.width, panorama.height);
}

std::string export_panorama(const std::string& path, const PanoramaWish& wish, PhotoFiles& files, const PhotoGroup& group) {
  const PanoramaExport file(path, wish);
  return file.finish([&] {
    files.stitch(group, file.options(), file.writer(files.provenance_of(group), files.progress()));
    return true;
  });
}

std::size_t groups_wanted(const std::vector<PhotoGroup>& groups, const PanoramaWish& wish) {
  return wish.all ? std::max<std::size_t>(count_panoramas(groups), 1) : 1;
}

void export_panoramas(const std::string& path, const PanoramaWish& wish, PhotoFiles& files,
                      const std::vector<PhotoGroup>& groups) {
  std::vector<std::string> paths{path};
  for (const fs::path first = path; paths.size() < groups_wanted(groups, wish);) {
    paths.push_back(first.parent_path() / fmt::format("{}-{}{}", first.stem().string(), paths.size() + 1, first.extension().string()));
    check_outputs({.panorama = paths.back()}, files.inputs(), wish.overwrite);
  }
  for (std::size_t i = 0; i < paths.size(); ++i) {
    std::string line;
    const double ms = milliseconds_of([&] { line = export_panorama(paths[i], wish, files, groups[i]); });
    say(fmt::format("{}, stitched in {:.2f} s{}", line, ms / 1000,
                    paths.size() > 1 ? " from " + name_photos(files, groups[i]) : ""));
  }
}

std::vector<const char*> reasons_left_out(const PhotoFiles& files, const std::vector<PhotoGroup>& groups, std::size_t wanted) {
  std::vector<const char*> reasons(files.paths().size());
  for (int i = 0; i < std::ssize(reasons); ++i) reasons[i] = files.refusal(i);
  for (std::size_t i = wanted; i < groups.size(); ++i) {
    for (const PlacedPhoto& placed : groups[i].photos)
      reasons[placed.photo] = groups[i].photos.size() > 1 ? "it belongs to another panorama" : kUnmatched;
  }
  return reasons;
}

void tell_of_groups(const PhotoFiles& files, const std::vector<PhotoGroup>& groups, std::size_t wanted) {
  constexpr float kPlainMisfit = 0.003F;
  const std::vector<const char*> reasons = reasons_left_out(files, groups, std::max(count_panoramas(groups), wanted));
  for (std::size_t i = 0; i < reasons.size(); ++i) {
    if (reasons[i] != nullptr) warn(fmt::format("{}: it is left out of the panorama, since {}", files.paths()[i], reasons[i]));
  }
  if (const std::size_t count = count_panoramas(groups); count > wanted) {
    warn(fmt::format("the photos hold {} panoramas, and only the largest is used; --all-panoramas writes each", count));
    for (std::size_t i = wanted; i < count; ++i) warn("another panorama: " + name_photos(files, groups[i]));
  }
  for (const PhotoGroup& group : std::span(groups).first(wanted)) {
    tell_of_turn(group.closed, group.turn_gap);
    if (group.misfit < kPlainMisfit) continue;
    warn(fmt::format("{} fit only to about {:.0f} pixels, so seams may show. {}", name_photos(files, group),
                     group.misfit * norm(to_vec2(group.photos[0].camera.width, group.photos[0].camera.height)),
                     files.is_flat() ? "A mosaic needs a flat scene."
                                     : "The camera must turn on the spot; --track flat is for one that moves over a plane."));
  }
}

void tell_of_turn(bool closed, float turn_gap) {
  if (closed) say("the panorama closes a full turn");
  if (const float degrees = turn_gap * 180 / kPi; degrees > 1) {
    warn(fmt::format("a full turn missed its start by {:.1f} degrees, so the given focal length may be {:.1f}% off; "
                     "without --camera and --fov it is estimated",
                     degrees, degrees / 3.6F));
  }
}

}  // namespace orrery::app
