#include "formats/calibration.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "formats/files.hpp"
#include "library/calibrations.hpp"
#include "math/image.hpp"
#include "report.hpp"

namespace orrery::app {
namespace {

constexpr std::size_t kMaxCalibrationBytes = std::size_t{16} << 20;

YAML::Node parse(std::string text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.starts_with('<')) throw std::runtime_error("XML calibrations are not read; save it as YAML or JSON");
  if (text.starts_with("%YAML:")) text[0] = '#';  // OpenCV's first line is not valid YAML.
  const YAML::Node root = YAML::Load(text);
  if (!root.IsMap() || !root["camera_matrix"])
    throw std::runtime_error("not a calibration in OpenCV's or ROS's form: it has no camera_matrix");
  return root;
}

/// A matrix's numbers, from its `data`, from a list, or from a list of rows.
std::vector<float> numbers_of(const YAML::Node& root, const std::string& key) {
  if (!root[key]) throw std::runtime_error("it has no " + key);
  const YAML::Node list = root[key].IsMap() ? root[key]["data"] : root[key];
  if (!list || !list.IsSequence()) throw std::runtime_error(key + " is not a list of numbers");
  std::vector<float> numbers;
  const auto add = [&](const YAML::Node& item) {
    numbers.push_back(static_cast<float>(item.as<double>(std::nan(""))));
    if (!std::isfinite(numbers.back()))
      throw std::runtime_error(
          fmt::format("line {}: {} holds something that is not a finite number", item.Mark().line + 1, key));
  };
  for (const YAML::Node& item : list) {
    if (item.IsSequence()) {
      std::for_each(item.begin(), item.end(), add);
    } else {
      add(item);
    }
  }
  return numbers;
}

/// ROS names the model; OpenCV's calibration sample sets a flag.
bool is_fisheye(const YAML::Node& root) {
  const auto flag = root["fisheye_model"];
  const bool flagged = flag.as<int>(0) != 0 || flag.as<bool>(false);
  const auto model = root["distortion_model"].as<std::string>(flagged ? "fisheye" : "plumb_bob");
  if (model == "equidistant" || model == "fisheye") return true;
  if (model != "plumb_bob" && model != "rational_polynomial" && model != "radtan")
    throw std::runtime_error("the lens model '" + model + "' is not supported");
  if (flagged) throw std::runtime_error("fisheye_model contradicts the distortion_model '" + model + "'");
  return false;
}

Lens read_fisheye(const std::vector<float>& k) {
  // Some tools pad the four with zeros.
  if (k.size() < 4 || std::any_of(k.begin() + 4, k.end(), [](float value) { return value != 0; }))
    throw std::runtime_error(fmt::format("distortion_coefficients has {} numbers, and a fisheye has 4", k.size()));
  return Lens::of(FisheyeLens{k[0], k[1], k[2], k[3]});
}

Lens read_lens(const YAML::Node& root) {
  const bool fisheye = is_fisheye(root);
  std::vector<float> k = numbers_of(root, "distortion_coefficients");
  if (fisheye) return read_fisheye(k);
  constexpr std::array<std::size_t, 6> kCounts{0, 4, 5, 8, 12, 14};
  if (std::ranges::find(kCounts, k.size()) == kCounts.end())
    throw std::runtime_error(fmt::format("distortion_coefficients has {} numbers, not 4, 5 or 8", k.size()));
  k.resize(14);
  if (std::any_of(k.begin() + 8, k.end(), [](float value) { return value != 0; }))
    throw std::runtime_error("thin-prism and tilt coefficients are not supported");
  return Lens{k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7]}.with_fold();
}

[[noreturn]] void refuse_focal_length(const Camera& camera) {
  throw std::runtime_error(fmt::format("its focal length of {} would see {:.1f} degrees; it must be in pixels",
                                       camera.fx, field_of_view(camera)));
}

/// As the file has it. A size that it does not state is that of `frame`, or else has the principal point in its middle.
Camera read_own_camera(const YAML::Node& root, std::optional<Vec2> frame) {
  const std::vector<float> k = numbers_of(root, "camera_matrix");
  if (k.size() != 9 || k[0] <= 0 || k[4] <= 0 || k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1) {
    throw std::runtime_error("camera_matrix is not [fx s cx, 0 fy cy, 0 0 1] with positive focal lengths");
  }
  const Vec2 guess = frame.value_or(Vec2{2 * k[2] + 1, 2 * k[5] + 1});
  const auto side = [&](const char* key, float otherwise) {
    const int pixels = root[key] ? root[key].as<int>() : round_to_int(clamp(otherwise, 0.0F, 1e9F));
    if (pixels < 2 || pixels > 1 << 20) throw std::runtime_error(fmt::format("it needs an {} from 2 to 2^20", key));
    return pixels;
  };
  const Camera camera{
      side("image_width", guess.x), side("image_height", guess.y), k[0], k[4], k[2], k[5], k[1], read_lens(root)};
  if (field_of_view(camera) > kMaxFieldOfView) refuse_focal_length(camera);
  return camera;
}

Camera read_camera(const YAML::Node& root, int width, int height) {
  const Camera own = read_own_camera(root, to_vec2(width, height));
  const Vec2 made = to_vec2(own.width, own.height);
  const Vec2 size = to_vec2(width, height);
  const float factor = size.x / made.x;
  if (std::abs(factor * made.y - size.y) >= 1) {
    throw std::runtime_error(
        fmt::format("it was made for {}x{} frames, and the source's are {}x{}", made.x, made.y, width, height));
  }
  const Vec2 centre = rescale_pixel({own.cx, own.cy}, factor);
  const Camera camera{width, height, factor * own.fx, factor * own.fy, centre.x, centre.y, factor * own.skew, own.lens};
  if (!camera.shows(centre))
    throw std::runtime_error(fmt::format("its principal point ({}, {}) is outside the source's {}x{} frames", centre.x,
                                         centre.y, width, height));
  if (field_of_view(own) < kMinFieldOfView) refuse_focal_length(own);
  if (!root["image_width"] && norm(centre - 0.5F * size) > 0.1F * norm(size)) {
    throw std::runtime_error(fmt::format(
        "it seems made for other frames than the source's {}x{}; add its image_width and image_height", width, height));
  }
  return camera;
}

std::string format_matrix(const char* name, std::size_t rows, const std::vector<float>& values) {
  return fmt::format("{}: !!opencv-matrix\n   rows: {}\n   cols: {}\n   dt: d\n   data: [ {} ]\n", name, rows,
                     values.size() / rows, fmt::join(values, ", "));
}

template <class Read>
Camera read_with(const std::filesystem::path& path, Read read) {
  std::string text = read_file(path, kMaxCalibrationBytes);
  try {
    return read(parse(std::move(text)));
  } catch (const YAML::Exception& error) {
    throw FileError(path, fmt::format("not a readable calibration: line {}: {}", error.mark.line + 1, error.msg));
  } catch (const std::runtime_error& error) {
    throw FileError(path, error.what());
  }
}

}  // namespace

float field_of_view(const Camera& camera) {
  return 2 * std::atan(0.5F * static_cast<float>(camera.width) / camera.fx) * 180 / kPi;
}

Camera read_calibration(const std::filesystem::path& path, int width, int height) {
  return read_with(path, [=](const YAML::Node& root) { return read_camera(root, width, height); });
}

Calibration read_calibration(const std::filesystem::path& path) {
  return to_calibration(read_with(path, [](const YAML::Node& root) { return read_own_camera(root, std::nullopt); }));
}

std::string format_calibration(const Camera& camera) {
  const Lens& lens = camera.lens;
  const std::array<float, 8> all = to_calibration(camera).distortion;
  const bool rational = lens.k4 != 0 || lens.k5 != 0 || lens.k6 != 0;
  const std::vector<float> k(all.begin(), all.begin() + (lens.is_fisheye ? 4 : (rational ? 8 : 5)));
  return fmt::format("%YAML:1.0\n---\nimage_width: {}\nimage_height: {}\n", camera.width, camera.height) +
         format_matrix("camera_matrix", 3, {camera.fx, camera.skew, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1}) +
         (lens.is_fisheye ? "distortion_model: equidistant\nfisheye_model: 1\n" : "") +
         format_matrix("distortion_coefficients", 1, k);
}

}  // namespace orrery::app
