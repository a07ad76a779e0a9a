#include "target/markers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <sstream>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "target/target_file.hpp"

namespace orrery::app {
namespace {

constexpr float kMostMarkerSideM = 10;  // More is a size in millimetres.

template <class Number>
bool is_number(std::string_view text, Number& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

/// Also as OpenCV and AprilTag spell it, as in DICT_4X4_50 and tag36h11.
const MarkerDictionary* dictionary_named(const std::string& given) {
  std::string name = lower_case(given);
  for (const std::string_view prefix : {"dict_", "aruco_", "apriltag_", "tag"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  return find_dictionary(name);
}

}  // namespace

bool names_markers(const std::string& text) {
  std::error_code ignored;
  return (text.starts_with("aruco:") || text.starts_with("apriltag:")) && !std::filesystem::exists(text, ignored);
}

NamedMarkers parse_markers(const std::string& text, const std::string& shown_as) {
  const auto refusal = [&](const std::string& cause) { return UsageError(shown_as + ": " + cause); };
  std::vector<std::string> parts;
  std::istringstream words(text);
  for (std::string word; std::getline(words, word, ':');) parts.push_back(word);
  if (parts.size() != 4) {
    throw refusal(
        "give the dictionary, an id or all, and the black square's side in metres, as in aruco:4x4_50:7:0.05 or "
        "apriltag:36h11:all:0.1");
  }
  const MarkerDictionary* dictionary = dictionary_named(parts[1]);
  if (dictionary == nullptr) {
    std::vector<const char*> names;
    for (const MarkerDictionary& own : marker_dictionaries()) {
      if (own.is_apriltag == (parts[0] == "apriltag")) names.push_back(own.name);
    }
    throw refusal(fmt::format("'{}' is not one of {}", parts[1], fmt::join(names, ", ")));
  }
  NamedMarkers markers{{dictionary->name, 0, dictionary->count - 1}};
  MarkerSet& set = markers.set;
  const std::string_view ids = parts[2];
  const std::size_t dash = ids.find('-');
  if (ids != "all" && !(is_number(ids.substr(0, dash), set.first_id) &&
                        is_number(dash == std::string_view::npos ? ids : ids.substr(dash + 1), set.last_id) &&
                        set.first_id <= set.last_id && set.last_id < dictionary->count))
    throw refusal(fmt::format("the id must be all, one from 0 to {}, or a range such as 0-9", dictionary->count - 1));
  if (!is_number(parts[3], markers.side_m) ||
      !(markers.side_m >= kMinTargetWidthM && markers.side_m <= kMostMarkerSideM))
    throw refusal("the black square's side must be in metres, from 0.001 to 10, as in :0.05");
  return markers;
}

std::string format_markers(const NamedMarkers& markers) {
  const auto& [name, first, last] = markers.set;
  const MarkerDictionary& dictionary = *find_dictionary(name);
  std::string ids = first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
  if (last + 1 - first == dictionary.count) ids = "all";
  return fmt::format("{}:{}:{}:{}", dictionary.is_apriltag ? "apriltag" : "aruco", name, ids, markers.side_m);
}

}  // namespace orrery::app
