#include "outputs/colmap_export.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "camera/calibrations.hpp"
#include "cli/report.hpp"
#include "files/files.hpp"
#include "formats/colmap.hpp"
#include "outputs/encoders.hpp"
#include "outputs/plates.hpp"
#include "outputs/retriangulate.hpp"
#include "outputs/shot_frames.hpp"
#include "outputs/view_choice.hpp"

namespace orrery::app {
namespace {

namespace fs = std::filesystem;

fs::path colmap_model_in(const fs::path& folder) { return folder / "sparse" / "0"; }

/// The sharpest of each stretch.
std::vector<std::size_t> choose_views(const Shot& shot, const ShotFrames& frames) {
  std::vector<std::size_t> candidates = shot.solution.mapped_frames();
  std::erase_if(candidates, [&](std::size_t frame) { return !frames.has(frame); });
  if (candidates.size() <= shot.setup.colmap.images) return candidates;
  const auto stretches = spread_over_motion(shot.solution, candidates, shot.setup.colmap.images);
  std::map<std::size_t, double> merits;
  for (const std::span<const std::size_t> stretch : stretches) {
    for (const std::size_t frame : stretch) merits[frame] = 0;
  }
  Encoders judges;
  frames.visit([&](const ShotFrame& frame) {
    if (const auto merit = merits.find(frame.solved.value_or(SIZE_MAX)); merit != merits.end())
      judges.start([merit, picture = frame.picture()] { merit->second = sharpness(picture); });
  });
  judges.finish();
  std::vector<std::size_t> views(stretches.size());
  std::ranges::transform(stretches, views.begin(), [&](std::span<const std::size_t> stretch) {
    return std::ranges::max(stretch, {}, [&](std::size_t frame) { return merits.at(frame); });
  });
  return views;
}

/// Gives it the plates' camera and pixels, and drops what they do not show.
void undistort(Map& map, const std::vector<ExposureGeometry>& views, const PlateLens& lens) {
  map.camera = to_calibration(lens.camera_for(to_camera(map.camera)));
  for (Map::Landmark& point : map.landmarks) {
    for (auto& [view, pixel] : point.observations)
      pixel = lens.camera_for(views[view].camera()).to_pixel(views[view].from_pixel(pixel));
    std::erase_if(point.observations,
                  [&](const Map::Observation& seen) { return !views[0].camera().shows(seen.pixel); });
  }
}

}  // namespace

fs::path colmap_images_in(const fs::path& folder) { return folder / "images"; }

/// Readers prefer a points3D.ply, and take rigs and frames too, so none may outlive its model.
std::vector<fs::path> colmap_files_in(const fs::path& folder) {
  constexpr std::array kParts{"cameras", "images", "points3D", "rigs", "frames"};
  std::vector<fs::path> files = files_in(colmap_model_in(folder));
  std::erase_if(files, [&](const fs::path& file) { return std::ranges::count(kParts, file.stem().string()) == 0; });
  for (fs::path& image : numbered_files_in(colmap_images_in(folder), ".jpg")) files.push_back(std::move(image));
  return files;
}

void prepare_colmap(const fs::path& folder) {
  for (const fs::path& part : {colmap_images_in(folder), colmap_model_in(folder)}) make_folder(part);
  require_writable(colmap_images_in(folder) / "000000.jpg");
  require_writable(colmap_model_in(folder) / "images.txt");
}

std::string export_colmap(const std::string& folder, const Shot& shot) {
  const ShotFrames frames(shot);
  const std::vector<std::size_t> views = choose_views(shot, frames);
  if (views.size() < 2)
    throw FileError(folder,
                    "there is no map to export. The camera must move, and not only turn, before something with detail");
  Map map = shot.solution.map_seen_from(views);
  std::vector<ExposureGeometry> geometries;
  geometries.reserve(views.size());
  for (const std::size_t view : views) geometries.emplace_back(shot.solution, view);
  const PlateLens lens = PlateLens::within(geometries);
  const bool raw = shot.setup.colmap.raw;
  if (!raw) undistort(map, geometries, lens);
  retriangulate(map);
  if (map.landmarks.empty())
    throw FileError(
        folder, fmt::format("no point is seen in two of the {} images; --colmap-images asks for more", views.size()));
  if (map.camera.skew != 0) warn(folder + ": COLMAP has no skew, so the calibration's is left out");
  if (to_camera(map.camera).lens.is_tilted)
    warn(folder + ": COLMAP has no such thin prism or tilt, so the calibration's are left out");

  prepare_colmap(folder);
  NewFileSet files(colmap_files_in(folder));
  std::vector<std::string> names(views.size());
  Encoders encoders;
  frames.visit([&](const ShotFrame& frame) {
    const auto view =
        static_cast<std::size_t>(std::ranges::find(views, frame.solved.value_or(SIZE_MAX)) - views.begin());
    if (view == views.size()) return;
    names[view] = fmt::format("{:06}.jpg", frame.number);
    encoders.start([&, view, picture = frame.picture()] {
      const Picture image = raw ? picture : make_plate(picture, geometries[view], lens);
      files.write(colmap_images_in(folder) / names[view], encode_image(image.view(), ImageType::kJpeg, Alpha::kDrop));
    });
  });
  encoders.finish();
  const ColmapModel model = format_colmap(map, names);
  for (const auto& [name, bytes] : model.files) files.write(colmap_model_in(folder) / name, bytes);
  files.commit();
  return fmt::format("{}: {} images and {} points, with a mean error of {:.2f} px", folder, names.size(),
                     map.landmarks.size(), model.error_px);
}

}  // namespace orrery::app
