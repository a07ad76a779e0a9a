#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <sstream>

#include "formats/camera_entries.hpp"

namespace orrery::app {
namespace {

/// Its parameters are the focal lengths, the principal point, and the first of our coefficients.
struct ColmapLens {
  std::string_view name;
  std::size_t focals, coefficients;
  LensModel lens = LensModel::kRational;
  bool supported = true;

  std::size_t parameters() const { return focals + 2 + coefficients; }
};

/// By their numbers in a binary file.
constexpr std::array<ColmapLens, 12> kColmapLenses{{{"SIMPLE_PINHOLE", 1, 0},
                                                    {"PINHOLE", 2, 0},
                                                    {"SIMPLE_RADIAL", 1, 1},
                                                    {"RADIAL", 1, 2},
                                                    {"OPENCV", 2, 4},
                                                    {"OPENCV_FISHEYE", 2, 4, LensModel::kFisheye},
                                                    {"FULL_OPENCV", 2, 8},
                                                    {"FOV", 2, 1, {}, false},
                                                    {"SIMPLE_RADIAL_FISHEYE", 1, 1, LensModel::kFisheye},
                                                    {"RADIAL_FISHEYE", 1, 2, LensModel::kFisheye},
                                                    {"THIN_PRISM_FISHEYE", 2, 8, {}, false},
                                                    {"RAD_TAN_THIN_PRISM_FISHEYE", 2, 12, {}, false}}};

/// `numbers` are the width, the height and the parameters.
StoredCamera from_colmap(std::string_view name, const std::vector<double>& numbers) {
  constexpr double kFirstPixelCentre = 0.5;
  const auto* model = std::ranges::find(kColmapLenses, name, &ColmapLens::name);
  if (model == kColmapLenses.end() || !model->supported)
    throw std::runtime_error(fmt::format("the lens model '{}' is not supported", name.substr(0, 40)));
  if (numbers.size() != 2 + model->parameters()) {
    throw std::runtime_error(fmt::format("{} takes a size and {} parameters, and there are {} numbers", name,
                                         model->parameters(), numbers.size()));
  }
  if (!std::ranges::all_of(numbers, [](double number) { return std::abs(number) < 1e30; }))
    throw std::runtime_error("it holds something that is not a finite number");
  const double* centre = &numbers[2 + model->focals];
  Calibration camera{to_side(numbers[0], "the width"),
                     to_side(numbers[1], "the height"),
                     static_cast<float>(numbers[2]),
                     static_cast<float>(numbers[1 + model->focals]),
                     static_cast<float>(centre[0] - kFirstPixelCentre),
                     static_cast<float>(centre[1] - kFirstPixelCentre)};
  if (camera.fx <= 0 || camera.fy <= 0) throw std::runtime_error("its focal length is not positive");
  for (std::size_t i = 0; i < model->coefficients; ++i) camera.distortion.at(i) = static_cast<float>(centre[2 + i]);
  camera.lens_model = model->lens;
  return {camera};
}

StoredCamera from_colmap_line(const std::string& line, long number) {
  std::istringstream words(line);
  std::string model;
  words >> model >> model;
  std::vector<double> numbers;
  for (std::string word; words >> word;) {
    double& value = numbers.emplace_back(std::nan(""));
    if (std::from_chars(word.data(), word.data() + word.size(), value).ptr != word.data() + word.size())
      value = std::nan("");
  }
  try {
    return from_colmap(model, numbers);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("line {}: {}", number, error.what()));
  }
}

std::vector<CameraEntry> list_colmap_text(std::string_view bytes) {
  std::vector<CameraEntry> entries;
  std::istringstream lines{std::string(bytes)};
  long number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::string id;
    std::string model;
    std::istringstream(line) >> id >> model;
    if (id.empty() || id.starts_with('#')) continue;
    const bool is_camera = id.find_first_not_of("0123456789") == std::string::npos && !model.empty() &&
                           model.front() >= 'A' && model.front() <= 'Z';
    if (!is_camera && entries.empty()) break;
    if (!is_camera)
      throw std::runtime_error(fmt::format("line {}: it is not CAMERA_ID MODEL WIDTH HEIGHT ...", number));
    entries.push_back({id, [line, number] { return from_colmap_line(line, number); }});
  }
  return entries;
}

/// Little-endian, as are the machines that we run on.
template <class T>
T take_binary(std::string_view& bytes) {
  if (bytes.size() < sizeof(T)) throw std::runtime_error("it is not text, nor a whole cameras.bin of COLMAP");
  T value{};
  std::memcpy(&value, bytes.data(), sizeof(T));
  bytes.remove_prefix(sizeof(T));
  return value;
}

std::vector<CameraEntry> list_colmap_binary(std::string_view bytes) {
  std::vector<CameraEntry> entries;
  for (auto left = take_binary<std::uint64_t>(bytes); left > 0; --left) {
    const auto id = take_binary<std::uint32_t>(bytes);
    const auto kind = take_binary<std::uint32_t>(bytes);
    if (kind >= kColmapLenses.size()) throw std::runtime_error("it is not text, nor a cameras.bin with known models");
    std::vector<double> numbers(2 + kColmapLenses.at(kind).parameters());
    for (std::size_t i = 0; i < numbers.size(); ++i)
      numbers[i] = i < 2 ? static_cast<double>(take_binary<std::uint64_t>(bytes)) : take_binary<double>(bytes);
    entries.push_back({std::to_string(id), [=] { return from_colmap(kColmapLenses.at(kind).name, numbers); }});
  }
  return entries;
}

}  // namespace

std::vector<CameraEntry> list_colmap_cameras(std::string_view bytes) {
  const bool binary = bytes.size() >= 8 && bytes.substr(4, 4) == std::string_view("\0\0\0\0", 4);  // Of its count.
  return binary ? list_colmap_binary(bytes) : list_colmap_text(bytes);
}

}  // namespace orrery::app
