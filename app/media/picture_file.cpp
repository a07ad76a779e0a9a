#include "media/picture_file.hpp"

#include <fmt/format.h>

#include "files/files.hpp"
#include "media/looped_video.hpp"
#include "media/photo.hpp"
#include "media/source.hpp"
#include "model/picture.hpp"

namespace orrery::app {
namespace {

/// Its chunk for that comes before the pixels.
bool is_animated_png(const std::string& path) {
  const std::string start = read_start(path);
  return start.starts_with("\x89PNG") && start.find(std::string("\0\0\0\bacTL", 8)) < start.find("IDAT");
}

/// Unlike a frame to track, it may be as small as it likes.
void require_picture_size(const std::string& path, render::Size size) {
  if (std::max(size.width, size.height) > kMaxImageSide)
    throw FileError(path, fmt::format("it is {}x{}, and a side can have at most {} pixels", size.width, size.height,
                                      kMaxImageSide));
}

render::Model read_still_model(const std::string& path) {
  const std::string file = read_photo_file(path);
  const std::span bytes = std::as_bytes(std::span(file));
  const PhotoHeader header = read_photo_header(path, bytes);
  require_picture_size(path, {header.width, header.height});
  Picture picture = decode_photo(path, bytes);
  return render::picture_model({{picture.width, picture.height}, std::move(picture.rgba)}, 1);
}

render::Model read_video_model(const std::string& path) {
  const Unwarned unwarned;  // Its player tells of damage.
  LoopedVideo video(path, nullptr);
  require_picture_size(path, video.size());
  const LoopedVideo::Frame first = video.frame_at({});
  render::Model model = render::picture_model(*first.picture, static_cast<float>(video.pixel_aspect()));
  if (video.frame_at(first.until).picture != first.picture) model.video = path;
  return model;
}

}  // namespace

render::Model read_picture_model(const std::string& path) {
  const bool still = names_image(path) && !is_avif_sequence(path) && !is_animated_png(path);
  try {
    return still ? read_still_model(path) : read_video_model(path);
  } catch (const FileError& error) {
    if (std::string_view(error.cause()).starts_with(kNoVideo)) throw FileError(path, "not glTF, an image or a video");
    throw;
  }
}

}  // namespace orrery::app
