#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <span>

#include "formats/camera_entries.hpp"
#include "formats/keyed_tree.hpp"

namespace orrery::app {
namespace {

using Spellings = std::span<const char* const>;

// As `plain_key` leaves them. Where a file has several of one kind, the first here wins.
constexpr std::array kMatrixKeys{"cameramatrix", "intrinsicmatrix", "intrinsics", "intrinsic", "mtx", "k", "m"};
constexpr std::array kLensKeys{"distortioncoefficients",
                               "distortioncoefficient",
                               "distortioncoeffs",
                               "distcoeffs",
                               "distcoeff",
                               "distcoefs",
                               "distortion",
                               "dist",
                               "d"};
constexpr std::array kWidthKeys{"imagewidth", "width"};
constexpr std::array kHeightKeys{"imageheight", "height"};
constexpr std::array kSizeKeys{"imagesize", "resolution", "cameraresolution", "imgsize", "dim"};

/// In lower case, without underscores and the like.
std::string plain_key(const std::string& key) {
  std::string plain;
  for (const unsigned char c : key) {
    if (std::isalnum(c) != 0) plain += static_cast<char>(std::tolower(c));
  }
  return plain;
}

struct Field {
  std::string key;  ///< As it is spelled.
  YAML::Node value;
};

using Fields = std::map<std::string, Field>;

Fields fields_of(const YAML::Node& node) {
  Fields fields;
  if (!node.IsMap()) return fields;
  for (const auto& item : node)
    fields.emplace(plain_key(item.first.Scalar()), Field{item.first.Scalar().substr(0, 60), item.second});
  return fields;
}

/// A matrix's numbers, from its `data`, from a list, or from a list of rows.
std::vector<float> numbers_of(const Field& field) {
  constexpr std::size_t kMostNumbers = 256;
  const YAML::Node list = field.value.IsMap() ? field.value["data"] : field.value;
  if (!list || !list.IsSequence()) throw std::runtime_error(field.key + " is not a list of numbers");
  std::vector<float> numbers;
  const auto add = [&](const YAML::Node& item) {
    const auto number = item.as<double>(std::nan(""));
    if (!(std::abs(number) < 1e30)) {
      const std::string line = item.Mark().is_null() ? "" : fmt::format("line {}: ", item.Mark().line + 1);
      throw std::runtime_error(line + field.key + " holds something that is not a finite number");
    }
    if (numbers.size() == kMostNumbers) throw std::runtime_error(field.key + " holds far too many numbers");
    numbers.push_back(static_cast<float>(number));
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

/// The keys of one camera. In a stereo pair's file they carry its mark, as do M1 and left_camera_matrix.
class KeyedCamera {
 public:
  KeyedCamera(Fields fields, std::string mark) : fields_(std::move(fields)), mark_(std::move(mark)) {}

  bool exists() const {
    const Field* matrix = find(kMatrixKeys);
    // k1 may be a coefficient, and `intrinsics` a map that holds the camera.
    return matrix != nullptr && (matrix->value.IsSequence() || (matrix->value.IsMap() && matrix->value["data"]) ||
                                 plain_key(matrix->key) == kMatrixKeys.front());
  }

  StoredCamera read() const {
    if (const std::string model = word("cameramodel");
        !model.empty() && plain_key(model) != "pinhole" && plain_key(model) != "fisheye")
      throw std::runtime_error("the camera model '" + model + "' is not supported");
    StoredCamera stored{read_matrix()};
    read_size(stored.calibration);
    read_lens(stored);
    return stored;
  }

 private:
  const Field* find(Spellings spellings) const {
    for (const char* spelling : spellings) {
      for (const std::string& key : {spelling + mark_, mark_ + spelling}) {
        if (const auto found = fields_.find(key); found != fields_.end()) return &found->second;
      }
    }
    return nullptr;
  }

  /// Or what both cameras of a pair share.
  const Field* find_shared(Spellings spellings) const {
    if (const Field* own = find(spellings)) return own;
    const auto key = std::ranges::find_if(spellings, [&](const char* spelling) { return fields_.contains(spelling); });
    return key == spellings.end() ? nullptr : &fields_.at(*key);
  }

  std::string word(const char* key) const {
    const Field* field = find_shared(std::array{key});
    return field == nullptr ? "" : field->value.Scalar().substr(0, 40);
  }

  Calibration read_matrix() const {
    const Field& field = *find(kMatrixKeys);
    std::vector<float> k = numbers_of(field);
    if (k.size() == 4 && plain_key(field.key) == "intrinsics")
      k = {k[0], 0, k[2], 0, k[1], k[3], 0, 0, 1};  // Kalibr's.
    if (k.size() != 9 || k[0] <= 0 || k[4] <= 0 || k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1)
      throw std::runtime_error(field.key + " is not [fx s cx, 0 fy cy, 0 0 1] with positive focal lengths");
    return {0, 0, k[0], k[4], k[2], k[5], k[1]};
  }

  void read_size(Calibration& camera) const {
    const auto side = [&](Spellings spellings) {
      const Field* field = find_shared(spellings);
      return field == nullptr ? 0 : to_side(field->value.as<double>(0), field->key);
    };
    camera.width = side(kWidthKeys);
    camera.height = side(kHeightKeys);
    const Field* field = find_shared(kSizeKeys);
    if (field == nullptr || field->value.IsScalar() || (camera.width > 0 && camera.height > 0)) return;
    const std::vector<float> size = numbers_of(*field);
    if (size.size() != 2) throw std::runtime_error(field->key + " is not a width and a height");
    camera.width = to_side(static_cast<double>(size[0]), field->key);
    camera.height = to_side(static_cast<double>(size[1]), field->key);
    const auto miss = [&](float width, float height) {
      return std::hypot(2 * camera.cx - width, 2 * camera.cy - height);
    };
    if (3 * miss(size[1], size[0]) < miss(size[0], size[1]))  // As NumPy's shapes are.
      throw std::runtime_error(field->key + " seems to be a height and a width; it must have the width first");
  }

  /// ROS and Kalibr name the model; OpenCV's calibration sample sets a flag. Nothing if the file does not say.
  std::optional<LensModel> lens_model() const {
    const std::string flag = plain_key(word("fisheyemodel"));
    const bool flagged = YAML::Node(flag).as<int>(0) != 0 || YAML::Node(flag).as<bool>(false) ||
                         plain_key(word("cameramodel")) == "fisheye";
    const std::string model = word("distortionmodel");
    if (model.empty() && flag.empty() && !flagged) return std::nullopt;
    const auto among = [&](std::initializer_list<const char*> names) {
      return std::ranges::count(names, plain_key(model)) > 0;
    };
    if (among({"equidistant", "equi", "fisheye"}) || (model.empty() && flagged)) return LensModel::kFisheye;
    if (!among({"", "none", "plumbbob", "rationalpolynomial", "radtan", "radialtangential"}))
      throw std::runtime_error("the lens model '" + model + "' is not supported");
    if (flagged) throw std::runtime_error("fisheye_model contradicts the distortion_model '" + model + "'");
    return LensModel::kRational;
  }

  void read_lens(StoredCamera& stored) const {
    const std::optional<LensModel> model = lens_model();
    const Field* field = find(kLensKeys);
    if (field == nullptr && word("distortionmodel") == "none") return;
    if (field == nullptr) throw std::runtime_error("it has no distortion_coefficients");
    std::vector<float> k = numbers_of(*field);
    const auto any_from = [&](std::ptrdiff_t first) {
      return std::any_of(k.begin() + first, k.end(), [](float value) { return value != 0; });
    };
    constexpr std::array<std::size_t, 6> kCounts{0, 4, 5, 8, 12, 14};
    if (model == LensModel::kFisheye) {
      if (k.size() < 4 || any_from(4))  // Some tools pad the four with zeros.
        throw std::runtime_error(fmt::format("{} has {} numbers, and a fisheye has 4", field->key, k.size()));
    } else if (std::ranges::count(kCounts, k.size()) == 0) {
      throw std::runtime_error(fmt::format("{} has {} numbers, not 4, 5 or 8", field->key, k.size()));
    }
    stored.may_be_fisheye = !model && k.size() == 4 && any_from(0);
    k.resize(std::max<std::size_t>(k.size(), 8));
    if (any_from(8)) throw std::runtime_error("thin-prism and tilt coefficients are not supported");
    std::copy_n(k.begin(), 8, stored.calibration.distortion.begin());
    stored.calibration.lens_model = model.value_or(LensModel::kRational);
  }

  Fields fields_;
  std::string mark_;
};

void add_keyed_cameras(const Fields& fields, const std::string& place, std::vector<CameraEntry>& entries) {
  for (const std::string mark : {"", "0", "1", "2", "left", "right", "l", "r"}) {
    const KeyedCamera camera(fields, mark);
    if (!camera.exists()) continue;
    const char* dot = place.empty() || mark.empty() ? "" : ".";
    entries.push_back({fmt::format("{}{}{}", place, dot, mark), [camera] { return camera.read(); }});
  }
}

}  // namespace

std::vector<CameraEntry> list_keyed_cameras(std::string text) {
  constexpr std::size_t kMostPlaces = 256;
  constexpr std::size_t kMostKeys = 256;
  const YAML::Node root = parse_keyed_tree(std::move(text));
  std::vector<CameraEntry> entries;
  Fields shared = fields_of(root);
  add_keyed_cameras(shared, "", entries);
  if (!entries.empty() || !root.IsMap() || root.size() > kMostPlaces) return entries;
  std::erase_if(shared, [](const auto& entry) { return entry.second.value.IsMap() && !entry.second.value["data"]; });
  for (const auto& item : root) {
    if (item.second.size() > kMostKeys) continue;
    Fields own = fields_of(item.second);
    own.insert(shared.begin(), shared.end());  // Such as a size for all.
    add_keyed_cameras(own, item.first.Scalar().substr(0, 60), entries);
  }
  return entries;
}

}  // namespace orrery::app
