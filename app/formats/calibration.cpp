#include "formats/calibration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <algorithm>

#include "camera/calibrations.hpp"
#include "cli/report.hpp"
#include "files/files.hpp"
#include "formats/camera_entries.hpp"
#include "formats/intrinsics.hpp"
#include "math/image.hpp"

namespace orrery::app {
namespace {

constexpr std::size_t kMaxCalibrationBytes = std::size_t{16} << 20;
constexpr int kLongestSide = 1 << 20;

struct OtherShape : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] void refuse_focal_length(const Camera& camera) {
  throw std::runtime_error(fmt::format("its focal length of {} would see {:.1f} degrees; it must be in pixels",
                                       camera.fx, field_of_view(camera)));
}

/// A size that the file does not state is taken from `guess`.
Camera with_size(Calibration stored, Vec2 guess) {
  if (stored.width == 0) stored.width = to_side(static_cast<double>(std::round(guess.x)), "image_width");
  if (stored.height == 0) stored.height = to_side(static_cast<double>(std::round(guess.y)), "image_height");
  const Camera camera = to_camera(stored);
  if (field_of_view(camera) > kMaxFieldOfView) refuse_focal_length(camera);
  return camera;
}

/// The same camera, for frames that were made upright.
Camera made_upright(const Camera& camera, Uprighting turn) {
  Calibration c = to_calibration(camera);
  std::array<float, 2> unused{};
  float* p = camera.lens.is_fisheye ? unused.data() : &c.distortion[2];
  if (turn.transposed) {
    if (c.skew != 0) throw std::runtime_error("it has a skew, so it cannot be turned with the video");
    if (camera.lens.is_tilted)
      throw std::runtime_error("it has a thin prism or a tilt, so it cannot be turned with the video");
    c = {c.height, c.width, c.fy, c.fx, c.cy, c.cx, 0, c.distortion, c.lens_model};
    std::swap(p[0], p[1]);
  }
  if (turn.mirror_x) c.cx = static_cast<float>(c.width - 1) - c.cx;
  if (turn.mirror_y) c.cy = static_cast<float>(c.height - 1) - c.cy;
  if (turn.mirror_x) p[1] = -p[1];
  if (turn.mirror_y) p[0] = -p[0];
  for (const std::size_t along_x : {0, 1, 5}) c.prism_and_tilt.at(along_x) *= turn.mirror_x ? -1 : 1;
  for (const std::size_t along_y : {2, 3, 4}) c.prism_and_tilt.at(along_y) *= turn.mirror_y ? -1 : 1;
  if (turn.mirror_x != turn.mirror_y && c.skew != 0) c.skew = -c.skew;
  return to_camera(c);
}

/// As they are stored, or as they are shown. Sizes are rounded when they are scaled.
bool has_shape(int width, int height, const FrameShape& frames) {
  const double miss = std::max(1.0, 0.002 * frames.height);
  return std::ranges::any_of(std::array{1.0, frames.pixel_aspect}, [&](double aspect) {
    return std::abs(aspect * frames.width * height / width - frames.height) < miss;
  });
}

/// Of the frame's side. Real cameras stay within about 5%, and a 4:3 calibration on 16:9 frames is 17% off.
constexpr float kMostOffCentre = 0.08F;
constexpr float kUsualOffCentre = 0.05F;

float share_off_centre(const Camera& camera) {
  return std::max(std::abs((camera.cx + 0.5F) / static_cast<float>(camera.width) - 0.5F),
                  std::abs((camera.cy + 0.5F) / static_cast<float>(camera.height) - 0.5F));
}

Camera fit_to_frames(const Calibration& stored, const FrameShape& frames) {
  const Vec2 size = to_vec2(frames.width, frames.height);
  const Vec2 sideways{size.y, size.x};
  const Vec2 doubled{2 * stored.cx, 2 * stored.cy};
  Camera own =
      with_size(stored, frames.turn.transposed && norm(doubled - sideways) < norm(doubled - size) ? sideways : size);
  if (!has_shape(own.width, own.height, frames)) {
    if (!frames.turn.transposed || !has_shape(own.height, own.width, frames)) {
      throw OtherShape(fmt::format("it was made for {}x{} frames, and the source's are {}x{}", own.width, own.height,
                                   frames.width, frames.height));
    }
    own = made_upright(own, frames.turn);
  }
  Camera camera = own;
  camera.width = frames.width;
  camera.height = frames.height;
  rescale_intrinsics(camera, {size.x / static_cast<float>(own.width), size.y / static_cast<float>(own.height)});
  const Vec2 centre{camera.cx, camera.cy};
  if (!camera.shows(centre))
    throw std::runtime_error(fmt::format("its principal point ({}, {}) is outside the source's {}x{} frames", centre.x,
                                         centre.y, frames.width, frames.height));
  if (field_of_view(own) < kMinFieldOfView) refuse_focal_length(own);
  if (camera.fy > 10 * camera.fx || camera.fx > 10 * camera.fy || std::abs(camera.skew) > camera.fx)
    throw std::runtime_error("its focal lengths differ more than tenfold, or its skew is larger than they are");
  if (stored.width == 0 && share_off_centre(camera) > kMostOffCentre) {
    throw std::runtime_error(
        fmt::format("it seems made for other frames than the source's {}x{}; add its image_width and image_height",
                    frames.width, frames.height));
  }
  return camera;
}

/// Of the principal point, over the focal length.
constexpr float kHarmlessShift = 0.003F;

/// How far such a turn moves the principal point, in pixels.
float moved_by(const Camera& camera, Uprighting turn) {
  const Camera other = made_upright(camera, turn);
  return std::hypot(other.cx - camera.cx, other.cy - camera.cy);
}

/// A half turn or a mirror leaves the shape as it was, so nothing tells whether a calibration came before it.
void warn_if_turn_matters(const std::string& file, const Camera& camera, Uprighting turn) {
  if (turn.transposed) return;
  if (const float apart = moved_by(camera, turn); apart > kHarmlessShift * camera.fx) {
    warn(
        fmt::format("{}: the source is tagged as upside down or mirrored, and the calibration is taken to be of its "
                    "upright frames. If the camera was held the other way for it, the principal point is {:.0f} px off",
                    file, apart));
  }
}

std::string names_of(const std::vector<CameraEntry>& entries) {
  constexpr std::size_t kMostNamed = 8;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(entries.size(), kMostNamed); ++i)
    names.push_back(entries[i].name.empty() ? "one without a name" : entries[i].name);
  return fmt::format("{}{}", fmt::join(names, ", "), entries.size() > kMostNamed ? ", ..." : "");
}

/// OpenCV packs a file whose name ends in .gz.
std::string gunzip(std::string_view bytes) {
  std::string text(kMaxCalibrationBytes, 0);
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data())),
                  .avail_in = static_cast<uInt>(bytes.size()),
                  .next_out = reinterpret_cast<Bytef*>(text.data()),
                  .avail_out = static_cast<uInt>(text.size())};
  const bool whole = inflateInit2(&stream, MAX_WBITS + 16) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  text.resize(stream.total_out);
  inflateEnd(&stream);
  if (!whole) throw std::runtime_error("it is damaged, or unpacks to more than 16 MiB");
  return text;
}

std::vector<CameraEntry> list_cameras(std::string_view bytes, const std::string& wanted) {
  std::string unpacked;
  if (bytes.starts_with("\x1F\x8B\x08")) bytes = unpacked = gunzip(bytes);
  if (bytes.starts_with("MATLAB "))
    throw std::runtime_error("a MAT-file cannot be read; save the text of jsonencode(toStruct(cameraParams))");
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  std::vector<CameraEntry> entries = list_colmap_cameras(bytes);
  if (entries.empty()) entries = list_keyed_cameras(std::string(bytes));
  if (entries.empty()) throw std::runtime_error("not a calibration: it has no camera_matrix, nor fx, fy, cx and cy");
  if (wanted.empty()) return entries;
  const auto found = std::ranges::find(entries, wanted, &CameraEntry::name);
  if (found == entries.end()) throw std::runtime_error("it has no camera '" + wanted + "', only " + names_of(entries));
  return {*found};
}

/// The first that `fit` takes. Only another shape passes one over: a damaged one must not give way to its twin.
Camera choose_entry(std::string_view bytes, const std::string& file, const std::string& wanted,
                    const std::function<Camera(const Calibration&)>& fit) {
  std::string which;
  std::string first_refusal;
  try {
    const std::vector<CameraEntry> entries = list_cameras(bytes, wanted);
    for (const CameraEntry& entry : entries) {
      if (entries.size() > 1) which = fmt::format("camera {} (of {}): ", names_of({entry}), names_of(entries));
      const StoredCamera stored = entry.read();
      try {
        const Camera camera = fit(stored.calibration);
        if (entries.size() > 1) {
          warn(fmt::format("{0}: of its {1} cameras ({2}), {3} is taken. To choose: --camera {0}:{4}", file,
                           entries.size(), names_of(entries), names_of({entry}), entries.back().name));
        }
        if (stored.may_be_fisheye) {
          warn(file +
               ": its four coefficients are taken as k1, k2, p1 and p2. If they are a fisheye's, add "
               "fisheye_model: 1; if not, fisheye_model: 0");
        }
        return camera;
      } catch (const OtherShape& error) {
        if (first_refusal.empty()) first_refusal = which + error.what();
      }
    }
  } catch (const std::runtime_error& error) {
    throw FileError(file, which + error.what());
  }
  throw FileError(file, first_refusal);
}

std::string format_matrix(const char* name, std::size_t rows, const std::vector<float>& values) {
  return fmt::format("{}: !!opencv-matrix\n   rows: {}\n   cols: {}\n   dt: d\n   data: [ {} ]\n", name, rows,
                     values.size() / rows, fmt::join(values, ", "));
}

}  // namespace

int to_side(double pixels, const std::string& what) {
  if (!(pixels >= 2 && pixels <= kLongestSide) || pixels != std::round(pixels))
    throw std::runtime_error(what + " must be a whole number from 2 to 2^20");
  return static_cast<int>(pixels);
}

float field_of_view(const Camera& camera) {
  return 2 * std::atan(0.5F * static_cast<float>(camera.width) / camera.fx) * 180 / kPi;
}

bool is_off_centre(const Camera& camera) { return moved_by(camera, {false, true, true}) > kHarmlessShift * camera.fx; }

std::string calibration_file(const std::string& choice) {
  std::error_code ignored;
  std::string file = choice.substr(0, choice.rfind(':'));
  return !std::filesystem::exists(choice, ignored) && std::filesystem::exists(file, ignored) ? file : choice;
}

std::string camera_in(const std::string& choice) {
  return choice.substr(std::min(choice.size(), calibration_file(choice).size() + 1));
}

Camera parse_calibration(std::string_view bytes, const std::string& file, const std::string& camera,
                         const FrameShape& frames) {
  bool sized = false;
  const Camera fitted = choose_entry(bytes, file, camera, [&](const Calibration& stored) {
    sized = stored.width > 0;
    return fit_to_frames(stored, frames);
  });
  if (!sized && share_off_centre(fitted) > kUsualOffCentre) {
    warn(
        fmt::format("{}: it states no size, and its principal point is far from the centre of {}x{} frames. If it was "
                    "made for others, add its image_width and image_height",
                    file, frames.width, frames.height));
  }
  warn_if_turn_matters(file, fitted, frames.turn);
  return fitted;
}

Camera read_calibration(const std::string& choice, const FrameShape& frames) {
  const std::string file = calibration_file(choice);
  return parse_calibration(read_file(file, kMaxCalibrationBytes), file, camera_in(choice), frames);
}

OwnSizeCalibration read_calibration(const std::string& choice) {
  bool sized = false;
  const std::string file = calibration_file(choice);
  const Camera camera =
      choose_entry(read_file(file, kMaxCalibrationBytes), file, camera_in(choice), [&](const Calibration& stored) {
        sized = stored.width > 0;
        return with_size(stored, {2 * stored.cx + 1, 2 * stored.cy + 1});
      });
  return {to_calibration(camera), sized};
}

std::string format_calibration(const Camera& camera) {
  const Lens& lens = camera.lens;
  const Calibration all = to_calibration(camera);
  const bool rational = lens.k4 != 0 || lens.k5 != 0 || lens.k6 != 0;
  std::vector<float> k(all.distortion.begin(),
                       all.distortion.begin() + (lens.is_fisheye ? 4 : (rational || lens.is_tilted ? 8 : 5)));
  if (lens.is_tilted) k.insert(k.end(), all.prism_and_tilt.begin(), all.prism_and_tilt.end());
  return fmt::format("%YAML:1.0\n---\nimage_width: {}\nimage_height: {}\n", camera.width, camera.height) +
         format_matrix("camera_matrix", 3, {camera.fx, camera.skew, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1}) +
         (lens.is_fisheye ? "distortion_model: equidistant\nfisheye_model: 1\n" : "") +
         format_matrix("distortion_coefficients", 1, k);
}

bool is_own_calibration(std::string_view start) {
  return start.starts_with("%YAML:1.0\n---\nimage_width: ") && start.find(", 0, 0, 1 ]\n") != std::string_view::npos;
}

}  // namespace orrery::app
