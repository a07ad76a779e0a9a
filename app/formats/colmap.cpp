#include "formats/colmap.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <bit>

#include "camera/calibrations.hpp"
#include "files/files.hpp"
#include "math/image.hpp"
#include "math/rigid.hpp"

namespace orrery::app {
namespace {

constexpr Vec2 kPixelShift{0.5F, 0.5F};
constexpr std::string_view kColmapMark = "# Written by Orrery\n";

std::string checksum_line(std::string_view bytes) {
  return fmt::format("# The binary file's CRC-32 is {:08x}\n",
                     crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

/// One of the three files, in both forms. They have the same fields in the same order, but only the binary one counts.
class ColmapTable {
 public:
  explicit ColmapTable(const char* heading) : text_(heading) {}

  template <class Stored, class... Values>
  void put(Values... values) {
    (word(fmt::to_string(values)), ...);
    (raw(static_cast<Stored>(values)), ...);
  }
  void word(std::string_view text) { text_.append(text_.ends_with('\n') ? "" : " ").append(text); }
  template <class T>
  void raw(T value) {
    static_assert(std::endian::native == std::endian::little);
    binary_.append(reinterpret_cast<const char*>(&value), sizeof(value));
  }
  void put_name(const std::string& name) {
    word(name + '\n');
    binary_.append(name).push_back('\0');
  }
  void end_row() {
    text_ += '\n';
    ++rows_;
  }

  void add_to(ColmapModel& model, const std::string& name) const {
    const std::string& binary = model.files[name + ".bin"] =
        std::string(reinterpret_cast<const char*>(&rows_), sizeof(rows_)) + binary_;
    model.files[name + ".txt"] = std::string(kColmapMark) + checksum_line(binary) + text_;
  }

 private:
  std::string text_, binary_;
  std::uint64_t rows_ = 0;
};

void put_camera(ColmapTable& table, std::size_t id, const Camera& camera) {
  const Lens& k = camera.lens;
  std::vector<float> numbers{camera.fx, camera.fy, camera.cx + kPixelShift.x, camera.cy + kPixelShift.y};
  std::pair<const char*, std::int32_t> model{"PINHOLE", 1};
  if (k.is_fisheye) {
    model = {"OPENCV_FISHEYE", 5};
    numbers.insert(numbers.end(), {k.k1, k.k2, k.k3, k.k4});
  } else if (k.k3 != 0 || k.k4 != 0 || k.k5 != 0 || k.k6 != 0) {
    model = {"FULL_OPENCV", 6};
    numbers.insert(numbers.end(), {k.k1, k.k2, k.p1, k.p2, k.k3, k.k4, k.k5, k.k6});
  } else if (k.distorts()) {
    model = {"OPENCV", 4};
    numbers.insert(numbers.end(), {k.k1, k.k2, k.p1, k.p2});
  }
  table.put<std::uint32_t>(id);
  table.word(model.first);
  table.raw(model.second);
  table.put<std::uint64_t>(camera.width, camera.height);
  for (const float number : numbers) table.put<double>(number);
  table.end_row();
}

}  // namespace

ColmapModel format_colmap(const Map& map, const std::vector<std::string>& names) {
  const std::vector<Map::Keyframe>& views = map.keyframes;
  ColmapTable camera_table("# CAMERA_ID MODEL WIDTH HEIGHT PARAMS[]\n");
  std::vector<float> zooms;  // One camera for each.
  std::vector<std::size_t> camera_ids;
  std::vector<Camera> cameras(views.size(), to_camera(map.camera));
  for (std::size_t i = 0; i < views.size(); ++i) {
    cameras[i].fx *= views[i].zoom;
    cameras[i].fy *= views[i].zoom;
    camera_ids.push_back(std::ranges::find(zooms, views[i].zoom) - zooms.begin() + 1);
    if (camera_ids[i] <= zooms.size()) continue;
    zooms.push_back(views[i].zoom);
    put_camera(camera_table, camera_ids[i], cameras[i]);
  }

  ColmapModel model;
  ColmapTable points("# POINT3D_ID X Y Z R G B ERROR (IMAGE_ID POINT2D_IDX)[]\n");
  std::vector<std::vector<std::pair<Vec2, std::size_t>>> seen(views.size());
  std::size_t id = 0;
  for (const auto& [position, rgba, observations] : map.landmarks) {
    float error = 0;
    for (const auto& [view, pixel] : observations)
      error += norm(project_anyway(cameras[view], inverse(views[view].world_from_camera) * position) - pixel);
    error /= static_cast<float>(observations.size());
    model.error_px += error / static_cast<float>(map.landmarks.size());
    points.put<std::uint64_t>(++id);
    points.put<double>(position.x, position.y, position.z);
    points.put<std::uint8_t>(channel(rgba, 0), channel(rgba, 1), channel(rgba, 2));
    points.put<double>(error);
    points.raw<std::uint64_t>(observations.size());
    for (const auto& [view, pixel] : observations) {
      points.put<std::uint32_t>(view + 1, seen[view].size());
      seen[view].emplace_back(pixel + kPixelShift, id);
    }
    points.end_row();
  }

  ColmapTable images("# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, and on the next line (X Y POINT3D_ID)[]\n");
  for (std::size_t i = 0; i < views.size(); ++i) {
    const Rigid camera_from_world = inverse(views[i].world_from_camera);
    const Quaternion<float> q = to_quaternion(camera_from_world.rotation);
    const Vec3 t = camera_from_world.translation;
    images.put<std::uint32_t>(i + 1);
    images.put<double>(q.w, q.xyz.x, q.xyz.y, q.xyz.z, t.x, t.y, t.z);
    images.put<std::uint32_t>(camera_ids[i]);
    images.put_name(names.at(i));
    images.raw<std::uint64_t>(seen[i].size());
    for (const auto& [pixel, point] : seen[i]) {
      images.put<double>(pixel.x, pixel.y);
      images.put<std::uint64_t>(point);
    }
    images.end_row();
  }
  camera_table.add_to(model, "cameras");
  images.add_to(model, "images");
  points.add_to(model, "points3D");
  return model;
}

bool is_own_colmap_model(const std::filesystem::path& file) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 32;
  if (file.extension() != ".bin") return read_start(file).starts_with(kColmapMark);
  const std::string text = read_start(std::filesystem::path(file).replace_extension(".txt"));
  return text.starts_with(kColmapMark) &&
         text.substr(kColmapMark.size()).starts_with(checksum_line(read_file(file, kMostBytes)));
}

}  // namespace orrery::app
