#include "media/subsampled_tiff.hpp"

#include <tiffio.h>

#include <memory>
#include <sstream>
#include <tiffio.hxx>

namespace orrery::app {

StoredPicture decode_subsampled_tiff(const std::string& name, std::span<const std::byte> bytes) {
  std::istringstream file(std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
  const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFStreamOpen("TIFF", &file), TIFFClose);
  if (!tiff) throw FileError(name, "not a readable image");
  const auto tag = [&](auto value, std::uint32_t number) {
    TIFFGetField(tiff.get(), number, &value);
    return value;
  };
  const std::uint32_t width = tag(std::uint32_t{0}, TIFFTAG_IMAGEWIDTH);
  const std::uint32_t height = tag(std::uint32_t{0}, TIFFTAG_IMAGELENGTH);
  require_size(name, width, height);
  StoredPicture stored{
      {static_cast<int>(width), static_cast<int>(height), std::vector<std::uint32_t>(std::size_t{width} * height)},
      tag(std::uint16_t{ORIENTATION_TOPLEFT}, TIFFTAG_ORIENTATION)};
  if (TIFFReadRGBAImageOriented(tiff.get(), width, height, stored.picture.rgba.data(), stored.orientation, 1) == 0)
    throw FileError(name, "it is damaged or cut short");
  return stored;
}

}  // namespace orrery::app
