// Still images as a source: one, or those of a folder.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "cli/report.hpp"
#include "media/photo_folder.hpp"
#include "media/source.hpp"

namespace orrery::app {
namespace {

/// Of some images from the first to the last.
std::vector<PhotoHeader> voting_headers(const std::vector<std::string>& images) {
  constexpr std::size_t kMostVoters = 15;
  const std::size_t voters = std::min(images.size(), kMostVoters);
  std::vector<PhotoHeader> headers;
  for (std::size_t i = 0; i < voters; ++i) {
    const std::string& path = images[i * (images.size() - 1) / std::max<std::size_t>(voters - 1, 1)];
    try {
      const std::string file = read_photo_file(path);
      headers.push_back(read_photo_header(path, std::as_bytes(std::span(file))));
    } catch (const FileError&) {
      if (i == 0) throw;  // The others are told of in their turn.
    }
  }
  return headers;
}

class PhotoSource final : public Source {
 public:
  /// `name` is the folder's, or the one image's.
  PhotoSource(const std::string& name, std::vector<std::string> images, double frame_rate)
      : images_(std::move(images)), usual_(usual_header(voting_headers(images_))) {
    require_size(name, usual_.width, usual_.height);
    info_.name = short_name(name);
    info_.frame_rate = frame_rate;
    if (images_.front() != name) info_.images = images_;
    info_.format = {usual_.width, usual_.height};
    info_.frames = std::ssize(images_);
    info_.focal_px = usual_.tags.focal_px;
    info_.turn = usual_.turn;
    if (info_.frames > 1) info_.duration = static_cast<double>(info_.frames) / info_.frame_rate;
  }

  void seek(double seconds) override {
    next_ = std::clamp(std::lround(seconds * info_.frame_rate), 0L, info_.frames - 1);
  }

  std::optional<double> read(std::uint8_t* pixels) override {
    if (next_ == images_.size()) return std::nullopt;
    const std::string& path = images_[next_];
    const std::string file = read_photo_file(path);
    const std::span bytes = std::as_bytes(std::span(file));
    if (const std::optional<Uprighting> turn = choose_turn(path, read_photo_header(path, bytes))) {
      std::memcpy(pixels, decode_photo(path, bytes, turn, true).rgba.data(), info_.format.bytes());
    } else {
      std::memset(pixels, 0, info_.format.bytes());
    }
    return static_cast<double>(next_++) / info_.frame_rate;
  }

 private:
  /// Nothing if it is left out. A camera that looks up or down cannot tell which way it is held, and tags its photos at
  /// random.
  std::optional<Uprighting> choose_turn(const std::string& path, const PhotoHeader& own) const {
    const bool fits = same_size(usual_, own);
    const bool turnable = own.turn != usual_.turn && same_sensor(usual_, own);
    if (fits && !(turnable && keeps_sensor_orientation_)) return own.turn;
    const std::string fact = fits ? "it is tagged as held another way than the other images"
                                  : fmt::format("it is {}x{}, and the other images are {}x{}", own.width, own.height,
                                                usual_.width, usual_.height);
    warn(fmt::format(
        "{}: {}, so {}", path, fact,
        turnable ? "it is turned to match them, and its pose is that of the turned image" : "it is not tracked"));
    return turnable ? std::optional(usual_.turn) : std::nullopt;
  }

  std::vector<std::string> images_;
  PhotoHeader usual_;
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_folder(const std::string& path, double frame_rate) {
  return std::make_unique<PhotoSource>(path, list_images(path), frame_rate);
}

std::unique_ptr<Source> open_photo(const std::string& path) {
  return std::make_unique<PhotoSource>(path, std::vector{path}, SourceInfo().frame_rate);
}

}  // namespace orrery::app
