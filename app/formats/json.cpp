#include "formats/json.hpp"

#include <nlohmann/json.hpp>

namespace orrery::app {

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<double> json_number(const std::string& object, const char* key) {
  const nlohmann::json parsed = nlohmann::json::parse(object, nullptr, false);
  if (!parsed.contains(key) || !parsed[key].is_number()) return std::nullopt;
  return parsed[key].get<double>();
}

}  // namespace orrery::app
