#include "formats/camera_keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace orrery::app {

std::string plain_key(const std::string& key) {
  std::string plain;
  for (const unsigned char c : key) {
    if (std::isalnum(c) != 0) plain += static_cast<char>(std::tolower(c));
  }
  return plain;
}

float Field::number() const {
  const auto number = value.as<double>(std::nan(""));
  if (std::abs(number) < 1e30) return static_cast<float>(number);
  const std::string line = value.Mark().is_null() ? "" : fmt::format("line {}: ", value.Mark().line + 1);
  throw std::runtime_error(line + key + " holds something that is not a finite number");
}

std::vector<float> Field::numbers() const {
  constexpr std::size_t kMostNumbers = 256;
  const YAML::Node list = value.IsMap() ? value["data"] : value;
  if (!list || !list.IsSequence()) throw std::runtime_error(key + " is not a list of numbers");
  std::vector<float> numbers;
  const auto add = [&](const YAML::Node& item) {
    if (numbers.size() == kMostNumbers) throw std::runtime_error(key + " holds far too many numbers");
    numbers.push_back(Field{key, item}.number());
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

Fields fields_of(const YAML::Node& node) {
  Fields fields;
  if (!node.IsMap()) return fields;
  for (const auto& item : node)
    fields.emplace(plain_key(item.first.Scalar()), Field{item.first.Scalar().substr(0, 60), item.second});
  return fields;
}

const Field* CameraKeys::find(Spellings spellings) const {
  for (const char* spelling : spellings) {
    for (const std::string& key : {spelling + mark_, mark_ + spelling}) {
      if (const auto found = fields_.find(key); found != fields_.end()) return &found->second;
    }
  }
  return nullptr;
}

const Field* CameraKeys::find_shared(Spellings spellings) const {
  if (const Field* own = find(spellings)) return own;
  const std::string group = mark_.starts_with("camera") ? "camera" : "";  // As in Camera.width.
  const auto* key =
      std::ranges::find_if(spellings, [&](const char* spelling) { return fields_.contains(group + spelling); });
  return key == spellings.end() ? nullptr : &fields_.at(group + *key);
}

std::string CameraKeys::word(Spellings spellings) const {
  const Field* field = find_shared(spellings);
  return field == nullptr ? "" : field->value.Scalar().substr(0, 40);
}

bool CameraKeys::flag(Spellings spellings) const {
  const YAML::Node given(plain_key(word(spellings)));
  return given.as<int>(0) != 0 || given.as<bool>(false);
}

const Field* CameraKeys::find_list_like(const char* part) const {
  for (const auto& [key, field] : fields_) {
    if (key.find(part) != std::string::npos && (field.value.IsSequence() || field.value.IsMap())) return &field;
  }
  return nullptr;
}

}  // namespace orrery::app
