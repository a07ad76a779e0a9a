#include "formats/keyed_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

namespace orrery::app {
namespace {

[[noreturn]] void refuse_syntax(long line, const std::string& cause) {
  throw std::runtime_error(fmt::format("not a readable calibration: line {}: {}", line, cause));
}

/// No calibration has longer lists or deeper maps, so the rest is left out.
YAML::Node from_xml(const pugi::xml_node& element, int depth) {
  constexpr std::size_t kMostItems = 256;
  constexpr int kDeepest = 5;
  YAML::Node node;
  for (const pugi::xml_node& child : element.children()) {
    if (child.type() == pugi::node_element && depth < kDeepest && node.size() < kMostItems)
      node.force_insert(std::string(child.name()), from_xml(child, depth + 1));
  }
  if (node.IsMap()) return node;
  std::istringstream words(element.text().get());
  for (std::string word; node.size() < kMostItems && words >> word;) {
    std::erase(word, '"');
    node.push_back(word);
  }
  return node.size() == 1 ? node[0] : node;
}

}  // namespace

YAML::Node parse_keyed_tree(std::string text) {
  if (const std::size_t start = text.find_first_not_of(" \t\r\n"); start != std::string::npos && text[start] == '<') {
    pugi::xml_document document;
    const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size());
    const std::ptrdiff_t reached = std::min(result.offset, std::ssize(text));
    if (!result) refuse_syntax(1 + std::count(text.begin(), text.begin() + reached, '\n'), result.description());
    return from_xml(document.document_element(), 0);
  }
  if (text.starts_with("%YAML:")) text[0] = '#';  // OpenCV's first line is not valid YAML.
  try {
    return YAML::Load(text);
  } catch (const YAML::Exception& error) {
    refuse_syntax(error.mark.line + 1, error.msg);
  }
}

}  // namespace orrery::app
