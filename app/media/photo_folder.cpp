#include "media/photo_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "media/source.hpp"

namespace orrery::app {
namespace {

bool names_unread_image(const std::string& path) {
  static const std::set<std::string> kExtensions{
      ".arw", ".cr2", ".cr3", ".dng", ".dpx", ".exr", ".gif", ".hdr", ".insp", ".j2k", ".jp2", ".jxl", ".mpo",
      ".nef", ".orf", ".pef", ".pfm", ".psd", ".qoi", ".raf", ".raw", ".rw2",  ".srw", ".svg", ".tga"};
  return kExtensions.contains(lower_case_extension(path));
}

}  // namespace

bool names_image(const std::string& path) {
  static const std::set<std::string> kExtensions{".avif", ".bmp", ".heic", ".heif", ".hif", ".jfif", ".jpe",  ".jpeg",
                                                 ".jpg",  ".pgm", ".png",  ".pnm",  ".ppm", ".tif",  ".tiff", ".webp"};
  return kExtensions.contains(lower_case_extension(path));
}

std::vector<std::string> list_images(const std::string& folder) {
  std::set<std::pair<std::string, std::string>> sorted;
  std::vector<std::string> unread;
  for (const std::filesystem::path& path : files_in(folder)) {
    const std::string name = path.filename();
    if (name.starts_with('.')) continue;
    if (names_image(name)) sorted.emplace(natural_key(name), path);
    if (names_unread_image(name)) unread.push_back(name);
  }
  if (!unread.empty()) {
    const std::string which =
        unread.size() == 1 ? unread.front() : fmt::format("{} and {} more", unread.front(), unread.size() - 1);
    const std::string cause = which + " cannot be read, unless converted to JPEG, PNG or TIFF";
    if (sorted.empty()) throw FileError(folder, cause);
    warn(folder + ": " + cause + "; the other images are used");
  }
  if (sorted.empty()) throw FileError(folder, "the folder holds no images");
  std::vector<std::string> paths;
  paths.reserve(sorted.size());
  for (const auto& [key, path] : sorted) paths.push_back(path);
  return paths;
}

bool same_sensor(const PhotoHeader& a, const PhotoHeader& b) {
  return b.size_after(a.turn) == std::pair(a.width, a.height);
}
bool same_size(const PhotoHeader& a, const PhotoHeader& b) { return a.width == b.width && a.height == b.height; }

PhotoHeader usual_header(const std::vector<PhotoHeader>& headers) {
  return *std::ranges::max_element(headers, {}, [&](const PhotoHeader& own) {
    int votes = 0;
    int turned_alike = 0;
    for (const PhotoHeader& other : headers) {
      votes += same_size(own, other) ? 2 : (same_sensor(own, other) ? 1 : 0);
      turned_alike += other.turn == own.turn ? 1 : 0;
    }
    return std::tuple(votes, std::int64_t{own.width} * own.height, turned_alike, !own.turn.needed());
  });
}

}  // namespace orrery::app
