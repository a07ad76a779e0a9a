#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "files/files.hpp"
#include "media/exif.hpp"
#include "media/frame_packer.hpp"
#include "media/source.hpp"
#include "report.hpp"

namespace orrery::app {
namespace {

std::vector<std::string> list_images(const std::string& folder) {
  std::error_code error;
  std::set<std::pair<std::string, std::string>> sorted;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && !entry.is_directory() && names_image(name))
      sorted.emplace(natural_key(name), entry.path());
  }
  if (error) throw FileError(folder, error.message());
  if (sorted.empty()) throw FileError(folder, "the folder holds no images");
  std::vector<std::string> paths;
  paths.reserve(sorted.size());
  for (const auto& [key, path] : sorted) paths.push_back(path);
  return paths;
}

/// What the images of one camera have in common.
struct Shape {
  int width, height;  ///< Upright.
  Uprighting turn;
  float focal_px;

  static Shape of(const Decoder& decoder) {
    const FrameFormat format = natural_format(decoder);
    return {format.width, format.height, decoder.uprighting(), tagged_focal_px(decoder.frame())};
  }

  bool same(const Shape& other) const { return width == other.width && height == other.height; }
  /// Whether only their orientation tags tell them apart.
  bool on_its_side(const Shape& other) const {
    return width == other.height && height == other.width && turn.transposed != other.turn.transposed;
  }
};

/// By a vote of the first, the middle and the last image. With no majority, the largest wins.
Shape usual_shape(const std::vector<std::string>& images) {
  std::vector<Shape> shapes;
  for (const std::size_t i : std::set{std::size_t{0}, images.size() / 2, images.size() - 1}) {
    try {
      shapes.push_back(Shape::of(Decoder(file_input(images[i]))));
    } catch (const FileError&) {
      if (i == 0) throw;  // The others are told of in their turn.
    }
  }
  return *std::ranges::max_element(shapes, {}, [&](const Shape& own) {
    int votes = 0;
    for (const Shape& other : shapes) votes += own.same(other) ? 2 : (own.on_its_side(other) ? 1 : 0);
    return std::pair(votes, own.width * own.height);
  });
}

class FolderSource final : public Source {
 public:
  FolderSource(const std::string& folder, double frame_rate) {
    info_.frame_rate = frame_rate;
    info_.images = list_images(folder);
    usual_ = usual_shape(info_.images);
    info_.format = {usual_.width, usual_.height};  // RGBA, since the images may differ in all but size.
    info_.frames = static_cast<long>(info_.images.size());
    info_.focal_px = usual_.focal_px;
    info_.turn = usual_.turn;
    if (info_.frames > 1) info_.duration = static_cast<double>(info_.frames) / info_.frame_rate;
  }

  void seek(double seconds) override {
    next_ = std::clamp(std::lround(seconds * info_.frame_rate), 0L, info_.frames - 1);
  }

  std::optional<double> read(std::uint8_t* pixels) override {
    if (next_ == info_.images.size()) return std::nullopt;
    const std::string& path = info_.images[next_];
    const Decoder decoder(file_input(path));
    const Shape own = Shape::of(decoder);
    const auto tell = [&](const char* outcome) {
      warn(fmt::format("{}: it is {}x{}, and the other images are {}x{}, so {}", path, own.width, own.height,
                       usual_.width, usual_.height, outcome));
    };
    if (own.same(usual_)) {
      packer_.pack(decoder, info_.format, pixels);
    } else if (own.on_its_side(usual_)) {
      // A camera that looks up or down cannot tell which way it is held, and tags its photos at random.
      tell("it is turned to match them, and its pose is that of the turned image");
      packer_.pack(decoder, usual_.turn, info_.format, pixels);
    } else {
      tell("it is left out");
      std::memset(pixels, 0, info_.format.bytes());
    }
    return static_cast<double>(next_++) / info_.frame_rate;
  }

 private:
  Shape usual_{};
  std::size_t next_ = 0;
  FramePacker packer_;
};

}  // namespace

bool names_image(const std::string& path) {
  static const std::set<std::string> kExtensions{".bmp", ".jpeg", ".jpg",  ".pgm", ".png",
                                                 ".ppm", ".tif",  ".tiff", ".webp"};
  return kExtensions.contains(lower_case_extension(path));
}

std::unique_ptr<Source> open_folder(const std::string& path, double frame_rate) {
  return std::make_unique<FolderSource>(path, frame_rate);
}

}  // namespace orrery::app
