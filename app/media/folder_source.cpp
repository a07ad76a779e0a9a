#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "formats/files.hpp"
#include "media/frame_packer.hpp"
#include "media/source.hpp"
#include "report.hpp"

namespace orrery::app {
namespace {

/// In lower case, and with every number padded to one width, so that img2 sorts before img10.
std::string natural_key(const std::string& name) {
  constexpr std::size_t kWidth = 32;
  std::string key;
  for (std::size_t i = 0; i < name.size();) {
    const std::size_t digits = std::strspn(&name[i], "0123456789");
    if (digits == 0) {
      key += static_cast<char>(std::tolower(static_cast<unsigned char>(name[i++])));
    } else {
      key.append(kWidth - std::min(digits, kWidth), '0').append(name, i, digits);
      i += digits;
    }
  }
  return key;
}

std::vector<std::string> list_images(const std::string& folder) {
  static const std::set<std::string> kExtensions{".bmp", ".jpeg", ".jpg",  ".pgm", ".png",
                                                 ".ppm", ".tif",  ".tiff", ".webp"};
  std::error_code error;
  std::set<std::pair<std::string, std::string>> sorted;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && !entry.is_directory() && kExtensions.contains(lower_case_extension(name)))
      sorted.emplace(natural_key(name), entry.path());
  }
  if (error) throw FileError(folder, error.message());
  if (sorted.empty()) throw FileError(folder, "the folder holds no images");
  std::vector<std::string> paths;
  paths.reserve(sorted.size());
  for (const auto& [key, path] : sorted) paths.push_back(path);
  return paths;
}

class FolderSource final : public Source {
 public:
  explicit FolderSource(const std::string& folder) {
    info_.images = list_images(folder);
    const FrameFormat first = natural_format(Decoder(file_input(info_.images.front())));
    info_.format = {first.width, first.height};  // RGBA, since the images may differ in all but size.
    info_.frames = static_cast<long>(info_.images.size());
  }

  std::optional<double> read(std::uint8_t* pixels) override {
    if (next_ == info_.images.size()) return std::nullopt;
    const Decoder decoder(file_input(info_.images[next_]));
    const FrameFormat own = natural_format(decoder);
    const FrameFormat& format = info_.format;
    if (own.width != format.width || own.height != format.height) {
      throw FileError(info_.images[next_], fmt::format("it is {}x{}, and the images before it are {}x{}", own.width,
                                                       own.height, format.width, format.height));
    }
    packer_.pack(decoder, format, pixels);
    return static_cast<double>(next_++) / info_.frame_rate;
  }

 private:
  std::size_t next_ = 0;
  FramePacker packer_;
};

}  // namespace

std::unique_ptr<Source> open_folder(const std::string& path) { return std::make_unique<FolderSource>(path); }

}  // namespace orrery::app
