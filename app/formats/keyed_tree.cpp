#include "formats/keyed_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <opencv2/core.hpp>
#include <opencv2/core/persistence.hpp>
#include <optional>
#include <pugixml.hpp>
#include <sstream>

extern "C" {
#include <libavutil/base64.h>
}

namespace orrery::app {
namespace {

[[noreturn]] void refuse_syntax(long line, const std::string& cause) {
  throw std::runtime_error(fmt::format("not a readable calibration: line {}: {}", line, cause));
}

/// No calibration has longer lists or deeper maps, so the rest is left out.
constexpr std::size_t kMostItems = 256;
constexpr int kDeepest = 5;

YAML::Node from_xml(const pugi::xml_node& element, int depth) {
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

YAML::Node from_opencv(const cv::FileNode& given, int depth) {
  if (given.isInt() || given.isReal()) return YAML::Node(fmt::format("{}", given.real()));
  if (given.isString()) return YAML::Node(given.string());
  YAML::Node node(given.isMap() ? YAML::NodeType::Map : YAML::NodeType::Sequence);
  for (auto item = given.begin(); item != given.end() && depth < kDeepest && node.size() < kMostItems; ++item) {
    if (given.isMap()) {
      node.force_insert((*item).name(), from_opencv(*item, depth + 1));
    } else {
      node.push_back(from_opencv(*item, depth + 1));
    }
  }
  return node;
}

/// Whether it has what only OpenCV's own parser takes: base64, comments in JSON, or in YAML an appended part or a colon
/// with no space after it.
bool needs_opencv(std::string_view text) {
  const auto has = [&](const char* part) { return text.find(part) != std::string_view::npos; };
  if (text.starts_with("<?xml")) return has(R"(type_id="binary")");
  if (text.starts_with('{')) return has("$base64$") || has("//") || has("/*");
  if (!text.starts_with("%YAML")) return false;
  for (std::size_t i = 6; i + 1 < text.size(); ++i) {
    if (text[i] == ':' && std::isspace(static_cast<unsigned char>(text[i + 1])) == 0) return true;
  }
  return has("!!binary") || has("\n...");
}

/// OpenCV never returns from a block of base64 whose header names no type of number.
bool has_sound_base64(std::string_view text) {
  constexpr std::size_t kHeaderLetters = 32;
  for (const std::string_view mark : {"binary", "$base64$"}) {
    for (std::size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark, at)) {
      std::string_view rest = text.substr(at += mark.size());
      if (mark == "binary") {
        if (!rest.starts_with(" |") && !rest.starts_with("\">")) return false;
        rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n", 2), rest.size()));
      }
      std::array<std::uint8_t, 24> header{};
      const std::string letters(rest.substr(0, kHeaderLetters));
      if (av_base64_decode(header.data(), letters.c_str(), header.size()) != std::ssize(header)) return false;
      const auto* type = std::ranges::find_if(header, [](int c) { return std::isdigit(c) == 0; });
      if (type == header.end() || std::isalpha(*type) == 0) return false;
    }
  }
  return true;
}

/// Nothing if it refuses. It parses by recursion, and so is given no text that could be deeply nested.
std::optional<YAML::Node> parse_with_opencv(const std::string& text) {
  constexpr std::ptrdiff_t kMostMarks = 1000;
  std::ptrdiff_t marks = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool dash = text[i] == '-' && std::isdigit(static_cast<unsigned char>(text[i + 1])) == 0;
    marks += dash || std::string_view("[{<:").find(text[i]) != std::string_view::npos ? 1 : 0;
  }
  if (marks > kMostMarks || !has_sound_base64(text)) return std::nullopt;
  try {
    const cv::FileStorage file(text, cv::FileStorage::READ | cv::FileStorage::MEMORY);
    YAML::Node root(YAML::NodeType::Map);
    for (int part = 0; file.root(part).isMap(); ++part) {
      for (const auto& item : from_opencv(file.root(part), 0)) root.force_insert(item.first, item.second);
    }
    return root;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

/// Each camera's section follows an [image] with its size. A key has a line of its own, and its numbers come after it.
YAML::Node from_ost(const std::string& text) {
  std::vector<std::pair<std::string, YAML::Node>> sections;
  std::string key;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line) && sections.size() < kMostItems;) {
    std::istringstream words(line);
    std::string word;
    if (!(words >> word) || word.starts_with('#')) continue;
    if (word.starts_with('[')) {
      const bool camera = !sections.empty() && sections.back().first == "image";
      sections.emplace_back(line.substr(line.find('[') + 1, line.find(']') - line.find('[') - 1),
                            camera ? sections.back().second : YAML::Node(YAML::NodeType::Map));
    } else if (std::isalpha(static_cast<unsigned char>(word.front())) != 0 && word != "nan") {
      key = word == "camera" ? "camera matrix" : word;
    } else if (!sections.empty() && sections.back().first == "image") {
      sections.back().second[key] = word;
    } else if (!sections.empty() && sections.back().second.size() < kMostItems) {
      do sections.back().second[key].push_back(word);
      while (words >> word);
    }
  }
  YAML::Node root;
  for (const auto& [name, section] : sections) {
    if (name != "image") root.force_insert(name, section);
  }
  return root;
}

}  // namespace

YAML::Node parse_keyed_tree(std::string text) {
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  if (text.starts_with("[image]") || text.find("\n[image]") != std::string::npos) return from_ost(text);
  if (const std::optional<YAML::Node> tree = needs_opencv(text) ? parse_with_opencv(text) : std::nullopt) return *tree;
  if (const std::size_t start = text.find_first_not_of(" \t\r\n"); start != std::string::npos && text[start] == '<') {
    pugi::xml_document document;
    const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size());
    const std::ptrdiff_t reached = std::min(result.offset, std::ssize(text));
    if (!result) refuse_syntax(1 + std::count(text.begin(), text.begin() + reached, '\n'), result.description());
    return from_xml(document.document_element(), 0);
  }
  if (text.starts_with("%YAML:")) text[0] = '#';  // OpenCV's first line is not valid YAML.
  // yaml-cpp refuses the halves of an emoji as JSON escapes them. No such text is used.
  for (std::size_t at = 0; (at = text.find("\\u", at)) != std::string::npos;) {
    if (std::tolower(static_cast<unsigned char>(text[at += 2])) == 'd') text[at] = '0';
  }
  try {
    return YAML::Load(text);
  } catch (const YAML::Exception& error) {
    refuse_syntax(error.mark.line + 1, error.msg);
  }
}

}  // namespace orrery::app
