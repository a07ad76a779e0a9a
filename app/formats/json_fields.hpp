// The members of JSON objects. A writer and a reader have the same calls, so one function states a layout for both.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "formats/base64.hpp"

namespace orrery::app {

using OrderedJson = nlohmann::ordered_json;

/// It leaves out what is empty.
struct FieldWriter {
  void require(const char* /*key*/) {}
  void require_one(std::initializer_list<const char*> /*keys*/) {}

  template <class T>
  void number(const char* key, const T& value, double /*low*/, double /*high*/) {
    if constexpr (std::is_same_v<T, float>) {
      object[key] = OrderedJson::parse(fmt::format("{}", value));  // So 0.2 is not 0.20000000298023224.
    } else {
      object[key] = value;
    }
  }

  template <class T>
  void number(const char* key, const std::optional<T>& value, double low, double high) {
    if (value) number(key, *value, low, high);
  }

  void flag(const char* key, bool value) { object[key] = value; }

  void text(const char* key, const std::string& value) {
    if (!value.empty()) object[key] = value;
  }

  void bytes(const char* key, const std::string& value) { text(key, to_base64(value)); }

  /// An enumeration, by a name for each of its values.
  template <class T, std::size_t kCount>
  void choice(const char* key, T value, const std::array<const char*, kCount>& names) {
    object[key] = names.at(static_cast<std::size_t>(value));
  }

  void group(const char* key, const auto& visit) {
    FieldWriter inner;
    visit(inner);
    if (!inner.object.empty()) object[key] = std::move(inner.object);
  }

  template <class T>
  void list(const char* key, const std::vector<T>& values, std::size_t /*most*/, const auto& visit) {
    for (const T& value : values) {
      FieldWriter inner;
      visit(inner, value);
      object[key].push_back(std::move(inner.object));
    }
  }

  OrderedJson object = OrderedJson::object();
};

/// What is left out keeps its value. It throws std::invalid_argument, naming the member.
class FieldReader {
 public:
  /// A member that `visit` does not ask for is refused.
  static void read(const OrderedJson& object, const std::string& path, const auto& visit) {
    if (!object.is_object()) throw std::invalid_argument(path + " must be an object");
    FieldReader reader(object, path);
    visit(reader);
    for (const auto& member : object.items()) {
      if (!reader.asked_.contains(member.key())) reader.refuse(member.key().substr(0, 60), "is not known");
    }
  }

  void require(const char* key) const {
    if (!object_.contains(key)) refuse(key, "is missing");
  }

  void require_one(std::initializer_list<const char*> keys) const {
    if (std::ranges::count_if(keys, [&](const char* key) { return object_.contains(key); }) != 1)
      throw std::invalid_argument(fmt::format("{} must have one of {}", path_, fmt::join(keys, ", ")));
  }

  template <class T>
  void number(const char* key, T& value, double low, double high) {
    const OrderedJson* own = find(key);
    if (own == nullptr) return;
    constexpr bool kWhole = std::is_integral_v<T>;
    const double given = own->is_number() ? own->get<double>() : std::nan("");
    const bool whole = own->is_number_integer() || (std::abs(given) < 0x1p53 && given == std::floor(given));
    if (!(given >= low && given <= high) || (kWhole && !whole))
      refuse(key, fmt::format("must be a {}number from {:g} to {:g}", kWhole ? "whole " : "", low, high));
    value = own->get<T>();
  }

  template <class T>
  void number(const char* key, std::optional<T>& value, double low, double high) {
    if (object_.contains(key)) number(key, value.emplace(), low, high);
  }

  void flag(const char* key, bool& value) {
    const OrderedJson* own = find(key);
    if (own != nullptr && !own->is_boolean()) refuse(key, "must be true or false");
    if (own != nullptr) value = own->get<bool>();
  }

  void text(const char* key, std::string& value) {
    const OrderedJson* own = find(key);
    if (own == nullptr) return;
    value = own->is_string() ? own->get<std::string>() : "";
    if (value.empty() || value.find('\0') != std::string::npos) refuse(key, "must be a text");
  }

  void bytes(const char* key, std::string& value) {
    text(key, value);
    std::optional<std::string> decoded = from_base64(value);
    if (!decoded) refuse(key, "must be in base64");
    value = std::move(*decoded);
  }

  template <class T, std::size_t kCount>
  void choice(const char* key, T& value, const std::array<const char*, kCount>& names) {
    std::string name = names.at(static_cast<std::size_t>(value));
    text(key, name);
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) refuse(key, fmt::format("must be one of {}", fmt::join(names, ", ")));
    value = static_cast<T>(found - names.begin());
  }

  void group(const char* key, const auto& visit) {
    if (const OrderedJson* own = find(key)) read(*own, path_of(key), visit);
  }

  template <class T>
  void list(const char* key, std::vector<T>& values, std::size_t most, const auto& visit) {
    const OrderedJson* own = find(key);
    if (own == nullptr) return;
    if (!own->is_array() || own->size() > most) refuse(key, fmt::format("must be a list of at most {}", most));
    for (const OrderedJson& item : *own) {
      read(item, fmt::format("{}[{}]", path_of(key), values.size()),
           [&](FieldReader& inner) { visit(inner, values.emplace_back()); });
    }
  }

 private:
  FieldReader(const OrderedJson& object, std::string path) : object_(object), path_(std::move(path)) {}

  const OrderedJson* find(const char* key) {
    asked_.insert(key);
    return object_.contains(key) ? &object_[key] : nullptr;
  }

  std::string path_of(const std::string& key) const { return path_.empty() ? key : path_ + "." + key; }

  [[noreturn]] void refuse(const std::string& key, const std::string& cause) const {
    throw std::invalid_argument(path_of(key) + " " + cause);
  }

  const OrderedJson& object_;
  std::string path_;
  std::set<std::string> asked_;
};

}  // namespace orrery::app
