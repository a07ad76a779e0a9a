#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/intrinsics.hpp"
#include "formats/keyed_lens.hpp"

namespace orrery::app {
namespace {

/// Null if it has none.
const Field* find_matrix(const CameraKeys& keys) {
  const Field* matrix = keys.find({"cameramatrix", "intrinsicmatrix", "intrinsics", "intrinsic", "mtx", "k", "m"});
  if (matrix == nullptr && find_coefficients(keys) != nullptr) matrix = keys.find({"matrix"});
  // k1 may be a coefficient, and `intrinsics` a map that holds the camera.
  const bool is_one =
      matrix != nullptr && (matrix->value.IsSequence() || (matrix->value.IsMap() && matrix->value["data"]) ||
                            plain_key(matrix->key) == "cameramatrix");
  return is_one ? matrix : nullptr;
}

/// Its first pixel is (1, 1), and its sizes have the height first.
bool is_matlab(const CameraKeys& keys) {
  const Field* radial = keys.find({"radialdistortion"});
  return radial != nullptr && radial->key.find("RadialDistortion") != std::string::npos;
}

/// As Open3D and an older MATLAB have it.
bool is_by_columns(const std::vector<float>& k) { return k.size() == 9 && k[2] == 0 && k[5] == 0 && k[6] != 0; }

Calibration read_matrix(const Field& field) {
  std::vector<float> k = field.numbers();
  if (k.size() == 4 && plain_key(field.key) == "intrinsics") k = {k[0], 0, k[2], 0, k[1], k[3], 0, 0, 1};  // Kalibr's.
  if (is_by_columns(k)) k = {k[0], k[3], k[6], k[1], k[4], k[7], k[2], k[5], k[8]};
  if (k.size() != 9 || k[0] <= 0 || k[4] <= 0 || k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1)
    throw std::runtime_error(field.key + " is not [fx s cx, 0 fy cy, 0 0 1] with positive focal lengths");
  return {0, 0, k[0], k[4], k[2], k[5], k[1]};
}

Calibration read_one_by_one(const CameraKeys& keys) {
  const auto read = [&](Spellings spellings) {
    const Field* field = keys.find(spellings);
    if (field == nullptr)
      throw std::runtime_error(fmt::format("it has {}, but no {}", find_focal_length(keys)->key, *spellings.begin()));
    return field->number();
  };
  const Calibration camera{0,
                           0,
                           find_focal_length(keys)->number(),
                           read({"fy", "fly", "mv"}),
                           read({"cx", "u0"}),
                           read({"cy", "v0"}),
                           keys.find({"skew"}) != nullptr ? read({"skew"}) : 0};
  if (camera.fx <= 0 || camera.fy <= 0) throw std::runtime_error("its focal length is not positive");
  return camera;
}

void read_size(const CameraKeys& keys, Calibration& camera) {
  const bool short_keys = !keys.word({"w"}).empty() && !keys.word({"h"}).empty();  // H alone may be a homography.
  const auto side = [&](Spellings spellings, const char* short_key) {
    const Field* field = keys.find_shared(spellings);
    if (field == nullptr && short_keys) field = keys.find_shared({short_key});
    return field == nullptr ? 0 : to_side(field->value.as<double>(0), field->key);
  };
  camera.width = side({"imagewidth", "width", "cols"}, "w");
  camera.height = side({"imageheight", "height", "rows"}, "h");
  const Field* field =
      keys.find_shared({"imagesize", "resolution", "cameraresolution", "imgsize", "imagewh", "framesize", "dim"});
  if (field == nullptr || field->value.IsScalar() || (camera.width > 0 && camera.height > 0)) return;
  const YAML::Node& given = field->value;
  const bool named = given.IsMap() && given["width"] && given["height"];
  std::vector<float> size =
      named ? std::vector{Field{field->key, given["width"]}.number(), Field{field->key, given["height"]}.number()}
            : field->numbers();
  if (size.empty()) return;
  if (size.size() != 2) throw std::runtime_error(field->key + " is not a width and a height");
  if (is_matlab(keys)) std::swap(size[0], size[1]);
  camera.width = to_side(static_cast<double>(size[0]), field->key);
  camera.height = to_side(static_cast<double>(size[1]), field->key);
  const auto miss = [&](float width, float height) {
    return std::hypot(2 * camera.cx - width, 2 * camera.cy - height);
  };
  if (3 * miss(size[1], size[0]) < miss(size[0], size[1]))  // As NumPy's shapes are.
    throw std::runtime_error(field->key + " seems to be a height and a width; it must have the width first");
}

/// ROS calibrates the whole sensor, and says which part of it the images show, and how many pixels make one.
void take_roi_and_binning(const CameraKeys& keys, Calibration& camera) {
  const auto count = [](const CameraKeys& among, const char* key) {
    const Field* field = among.find({key});
    const float value = field == nullptr ? 0 : field->number();
    if (value < 0 || value > 1e6F || value != std::round(value))
      throw std::runtime_error(field->key + " is not a number of pixels");
    return static_cast<int>(value);
  };
  if (const Field* field = keys.find({"roi"}); field != nullptr && fields_of(field->value).contains("xoffset")) {
    const CameraKeys roi(fields_of(field->value), "");
    camera.cx -= static_cast<float>(count(roi, "xoffset"));
    camera.cy -= static_cast<float>(count(roi, "yoffset"));
    if (count(roi, "width") > 0) camera.width = to_side(count(roi, "width"), "the roi's width");
    if (count(roi, "height") > 0) camera.height = to_side(count(roi, "height"), "the roi's height");
  }
  const auto bin = [&](const char* key, int& side) {
    const int binning = std::max(count(keys, key), 1);
    if (side > 0) side = to_side(std::floor(static_cast<double>(side) / binning), "a binned side");
    return 1 / static_cast<float>(binning);
  };
  const Vec2 factor{bin("binningx", camera.width), bin("binningy", camera.height)};
  if (factor.x < 1 || factor.y < 1) rescale_intrinsics(camera, factor);
}

/// From its `matrix`, or else from a key for each value.
StoredCamera read_camera(const CameraKeys& keys, const Field* matrix) {
  const std::optional<LensModel> model = stated_model(keys);
  StoredCamera stored{matrix != nullptr ? read_matrix(*matrix) : read_one_by_one(keys)};
  Calibration& camera = stored.calibration;
  const bool nerfstudio = matrix == nullptr && keys.find({"flx"}) != nullptr;
  const float first_pixel = is_matlab(keys) ? 1 : (nerfstudio ? 0.5F : 0);
  camera.cx -= first_pixel;
  camera.cy -= first_pixel;
  read_size(keys, camera);
  read_lens(keys, model, matrix == nullptr || is_by_columns(matrix->numbers()), stored);
  take_roi_and_binning(keys, camera);
  return stored;
}

void add_keyed_cameras(Fields fields, const std::string& place, std::vector<CameraEntry>& entries) {
  // MATLAB's cameraIntrinsics may come without its matrix.
  if (fields.contains("focallength") && fields.contains("principalpoint") &&
      fields.at("focallength").value.IsSequence() && !fields.contains("intrinsicmatrix")) {
    std::vector<float> values = fields.at("focallength").numbers();
    for (const float centre : fields.at("principalpoint").numbers()) values.push_back(centre);
    const float skew = fields.contains("skew") ? fields.at("skew").number() : 0;
    if (values.size() == 4)
      fields.emplace("k", Field{"FocalLength", YAML::Node(std::vector<float>{values[0], skew, values[2], 0, values[1],
                                                                             values[3], 0, 0, 1})});
  }
  // Gyroflow and VINS keep the values of one camera in groups.
  for (const char* group : {"fisheyeparams", "calibdimension", "projectionparameters", "distortionparameters"}) {
    if (fields.contains(group)) fields.merge(fields_of(fields.at(group).value));
  }
  const auto add = [&](const std::string& mark, const std::function<StoredCamera()>& read) {
    entries.push_back({fmt::format("{}{}{}", place, place.empty() || mark.empty() ? "" : ".", mark), read});
  };
  const std::size_t before = entries.size();
  for (const std::string mark : {"", "0", "1", "2", "left", "right", "l", "r"}) {
    const CameraKeys keys(fields, mark);
    if (find_matrix(keys) != nullptr) add(mark, [keys] { return read_camera(keys, find_matrix(keys)); });
  }
  for (const std::string mark : {"", "Camera", "Camera1", "Camera2"}) {
    const CameraKeys keys(fields, plain_key(mark));
    const bool repeats_matrix = mark.empty() && entries.size() > before;
    if (find_focal_length(keys) != nullptr && !repeats_matrix) add(mark, [keys] { return read_camera(keys, nullptr); });
  }
}

/// The root's maps by their keys. By their numbers, the first of Open3D's trajectory, and those of nerfstudio's frames
/// that have a new focal length.
std::vector<std::pair<std::string, YAML::Node>> places_in(const YAML::Node& root) {
  constexpr std::size_t kMostPlaces = 256;
  std::vector<std::pair<std::string, YAML::Node>> places;
  if (!root.IsMap() || root.size() > kMostPlaces) return places;
  for (const auto& item : root) {
    if (item.second.IsMap()) places.emplace_back(item.first.Scalar().substr(0, 60), item.second);
  }
  if (const YAML::Node poses = root["parameters"];
      poses && poses.IsSequence() && poses.size() > 0 && poses[0].IsMap() && poses[0]["intrinsic"])
    places.emplace_back("0", poses[0]["intrinsic"]);
  const YAML::Node frames = root["frames"];
  std::set<std::string> focals;
  for (std::size_t i = 0; frames && frames.IsSequence() && i < frames.size() && places.size() < kMostPlaces; ++i) {
    if (frames[i].IsMap() && frames[i]["fl_x"] && focals.insert(frames[i]["fl_x"].Scalar()).second)
      places.emplace_back(std::to_string(i), frames[i]);
  }
  return places;
}

}  // namespace

std::vector<CameraEntry> list_keyed_cameras(std::string text) {
  constexpr std::size_t kMostKeys = 256;
  const YAML::Node root = parse_keyed_tree(std::move(text));
  std::vector<CameraEntry> entries;
  Fields shared = fields_of(root);
  add_keyed_cameras(shared, "", entries);
  if (!entries.empty()) return entries;
  std::erase_if(shared, [](const auto& entry) { return entry.second.value.IsMap() && !entry.second.value["data"]; });
  for (const auto& [name, node] : places_in(root)) {
    if (node.size() > kMostKeys) continue;
    Fields own = fields_of(node);
    own.insert(shared.begin(), shared.end());  // Such as a size for all.
    add_keyed_cameras(std::move(own), name, entries);
  }
  return entries;
}

}  // namespace orrery::app
