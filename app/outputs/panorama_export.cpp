#include "outputs/panorama_export.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "outputs/output_checks.hpp"
#include "session/advice.hpp"
#include "session/timings.hpp"

namespace orrery::app {

namespace fs = std::filesystem;

PanoramaExport::PanoramaExport(std::string path, const PanoramaWish& wish)
    : path_(std::move(path)), options_(wish.options) {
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
    throw FileError(
        path_, "there is no panorama to write: no view of the scene was tracked since the start or the last reset");
  const Panorama& panorama = *written_;
  if (panorama.cut)
    warn(path_ + ": this projection ends 70 degrees from its centre; a sphere would show all that was seen");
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

std::string export_panorama(const std::string& path, const PanoramaWish& wish, PhotoFiles& files,
                            const PhotoGroup& group) {
  const PanoramaExport file(path, wish);
  return file.finish([&] {
    files.stitch(group, file.options(), file.writer(files.provenance_of(group), files.progress()));
    return true;
  });
}

Mosaic::Stitch whole_mosaic(Mosaic& mosaic, Tracker& tracker) {
  return mosaic.revision() == 0 ? mosaic.stitch() : mosaic.stitch([&] { return tracker.read_frame(); });
}

std::string export_mosaic(const std::string& path, const PanoramaWish& wish, const Mosaic::Stitch& stitch) {
  const PanoramaExport file(path, wish);
  return file.finish([&] {
    const std::optional<Mosaic::Stitched> done = stitch(file.options(), file.writer());
    if (!done) return false;
    if (done->left_out > 0) {
      warn(fmt::format(
          "{}: {} views could not be joined to the rest, and are left out. A mosaic needs a flat scene with "
          "detail, and a camera that moves slowly over it.",
          path, done->left_out));
    }
    if (const std::string doubt = doubt_of(done->keyframes, CameraMotion::kFlat); !doubt.empty())
      warn(path + ": " + doubt);
    return true;
  });
}

std::size_t groups_wanted(const std::vector<PhotoGroup>& groups, const PanoramaWish& wish) {
  if (count_panoramas(groups) == 0) return groups.size() == 1 ? 1 : 0;
  return wish.all ? count_panoramas(groups) : 1;
}

void export_panoramas(const std::string& path, const PanoramaWish& wish, PhotoFiles& files,
                      const std::vector<PhotoGroup>& groups) {
  require_panorama(path, groups);
  std::vector<std::string> paths{path};
  for (const fs::path first = path; paths.size() < groups_wanted(groups, wish);) {
    paths.push_back(first.parent_path() /
                    fmt::format("{}-{}{}", first.stem().string(), paths.size() + 1, first.extension().string()));
    check_outputs({.panorama = paths.back()}, files.inputs(), wish.overwrite);
  }
  for (std::size_t i = 0; i < paths.size(); ++i) {
    std::string line;
    const double ms = milliseconds_of([&] { line = export_panorama(paths[i], wish, files, groups[i]); });
    say(fmt::format("{}, stitched in {:.2f} s{}", line, ms / 1000,
                    paths.size() > 1 ? " from " + name_photos(files, groups[i]) : ""));
  }
}

}  // namespace orrery::app
