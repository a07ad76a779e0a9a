#include "model/gltf_json.hpp"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "model/gltf_parts.hpp"

namespace orrery::render {
namespace {

using Json = nlohmann::json;

/// The library walks JSON by recursion.
void require_shallow(std::string_view json) {
  constexpr int kDeepest = 128;
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    i += quoted && c == '\\' ? 1 : 0;
    quoted ^= c == '"';
    if (!quoted) depth += (c == '[' || c == '{' ? 1 : 0) - (c == ']' || c == '}' ? 1 : 0);
    if (depth > kDeepest) throw std::runtime_error("its JSON is nested more than 128 deep");
  }
}

Json parse_object(std::string_view text) {
  const std::size_t start = text.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  if (start == std::string_view::npos || text[start] != '{')
    throw std::runtime_error("not a model: it is neither glTF nor GLB");
  require_shallow(text);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string cause = error.what();
    throw std::runtime_error("not a readable glTF file: " + first_line(cause.substr(cause.find(' ') + 1)));
  }
}

/// The objects in the list of that name, if there is one.
std::vector<Json*> objects_in(Json& parent, const char* key) {
  std::vector<Json*> objects;
  if (!parent.contains(key) || !parent[key].is_array()) return objects;
  for (Json& item : parent[key]) {
    if (item.is_object()) objects.push_back(&item);
  }
  return objects;
}

/// Null if it is not there.
Json extension_member(const Json& object, const char* extension, const char* key) {
  const bool there = object.contains("extensions") && object["extensions"].contains(extension) &&
                     object["extensions"][extension].contains(key);
  return there ? object["extensions"][extension][key] : Json();
}

/// A percent sign that starts no escape stands for itself.
std::string unescaped(const std::string& uri) {
  std::string name;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    unsigned char byte = 0;
    const bool escape =
        uri[i] == '%' && i + 3 <= uri.size() && std::from_chars(&uri[i + 1], &uri[i + 3], byte, 16).ptr == &uri[i + 3];
    name += escape ? static_cast<char>(byte) : uri[i];
    i += escape ? 2 : 0;
  }
  return name;
}

/// Some exporters escape a file's name and some do not, and those on Windows part its folders with backslashes.
std::string file_meant(const std::string& uri, const HoldsFile& holds) {
  for (std::string name : {unescaped(uri), uri}) {
    if (holds(name)) return name;
    std::ranges::replace(name, '\\', '/');
    if (holds(name)) return name;
  }
  std::string spaced = uri;  // As a web form escapes.
  std::ranges::replace(spaced, '+', ' ');
  return unescaped(holds(unescaped(spaced)) ? spaced : uri);
}

/// The library takes a plus for a space, and any percent sign for an escape.
bool adapt_uri(Json& object, const HoldsFile& holds) {
  if (!object.contains("uri") || !object["uri"].is_string()) return false;
  auto& uri = object["uri"].get_ref<std::string&>();
  if (uri.starts_with("data:")) {
    // It knows an embedded file only by a few types. An image's own bytes tell which it is.
    constexpr std::string_view kPlain = "data:application/octet-stream";
    const std::size_t end = uri.find(";base64,");
    if (end == std::string::npos || uri.starts_with(kPlain)) return false;
    uri.replace(0, end, kPlain);
    return true;
  }
  if (uri.find_first_of("%+\\") == std::string::npos) return false;
  std::string escaped;
  for (const unsigned char c : file_meant(uri, holds)) {
    constexpr std::string_view kDigits = "0123456789ABCDEF";
    escaped += c == '%' || c == '+' || c > 127 ? std::string{'%', kDigits[c / 16], kDigits[c % 16]}
                                               : std::string(1, static_cast<char>(c));
  }
  uri = escaped;
  return true;
}

/// The library demands a buffer view of every primitive's indices. It is given Draco's, and never reads it.
bool adapt_draco(Json& file, const Json& primitive) {
  const Json view = extension_member(primitive, kDracoExtension, "bufferView");
  const Json indices = primitive.value("indices", Json());
  if (view.is_null() || !indices.is_number_unsigned() || !file["accessors"].is_array() ||
      indices >= file["accessors"].size())
    return false;
  Json& accessor = file["accessors"][indices.get<std::size_t>()];
  return accessor.is_object() && accessor.emplace("bufferView", view).second;
}

}  // namespace

std::optional<std::string> adapt_gltf_json(std::string_view text, const HoldsFile& holds) {
  Json file = parse_object(text);
  bool changed = false;
  for (const char* list : {"buffers", "images"}) {
    for (Json* object : objects_in(file, list)) changed = adapt_uri(*object, holds) || changed;
  }
  for (Json* texture : objects_in(file, "textures")) {
    const Json webp = extension_member(*texture, kWebpExtension, "source");
    if (!webp.is_null()) changed = texture->emplace("source", webp).second || changed;
  }
  for (Json* mesh : objects_in(file, "meshes")) {
    for (const Json* primitive : objects_in(*mesh, "primitives")) changed = adapt_draco(file, *primitive) || changed;
  }
  return changed ? std::optional(file.dump()) : std::nullopt;
}

}  // namespace orrery::render
