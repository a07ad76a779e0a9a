#include "formats/matches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "files/files.hpp"
#include "orrery/pnp.hpp"
#include "report.hpp"

namespace orrery::app {
namespace {

using Cells = std::vector<std::string_view>;

constexpr std::size_t kMaxTableBytes = std::size_t{1} << 30;
constexpr std::string_view kNames = "xyzuv";
constexpr std::string_view kSeparators = ";\t,| ";

std::string_view trim(std::string_view text, std::string_view unwanted = " \t") {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

/// A space stands for any run of spaces and tabs.
Cells split(std::string_view line, char separator) {
  Cells cells;
  bool quoted = false;
  for (std::size_t start = 0, i = 0; i <= line.size(); ++i) {
    quoted ^= i < line.size() && line[i] == '"';
    if (i < line.size() && (quoted || (line[i] != separator && (separator != ' ' || line[i] != '\t')))) continue;
    if (separator != ' ' || i > start) cells.push_back(trim(line.substr(start, i - start), " \t\""));
    start = i + 1;
  }
  return cells;
}

/// Such as #N/A or #DIV/0!, which would otherwise start a comment.
bool starts_with_sheet_error(std::string_view text) {
  constexpr std::array kErrors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  return std::ranges::any_of(kErrors, [&](const char* error) { return text.starts_with(error); });
}

/// With a decimal point or a decimal comma. NaN for a missing value.
std::optional<double> parse_number(std::string_view cell) {
  std::string text(cell.starts_with('+') ? cell.substr(1) : cell);
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size()) return value;
  constexpr std::array kMissing{"", "na", "n/a", "#n/a", "null", "none"};
  if (std::ranges::count(kMissing, lower_case(cell)) > 0 || starts_with_sheet_error(cell)) return std::nan("");
  return std::nullopt;
}

/// Where a table keeps what.
struct Layout {
  char separator;
  std::size_t cells;
  std::array<std::size_t, 5> columns{0, 1, 2, 3, 4};
};

/// The layout, if this line names all five columns. A unit may follow a name, as in "x (m)".
std::optional<Layout> as_header(std::string_view line) {
  std::string bare;
  bool in_unit = false;
  for (const char c : line) {
    in_unit = in_unit || c == '(' || c == '[';
    if (!in_unit) bare += c;
    in_unit = in_unit && c != ')' && c != ']';
  }
  for (const char separator : kSeparators) {
    std::vector<std::string> names;
    for (const std::string_view cell : split(bare, separator)) names.push_back(lower_case(cell));
    const auto count = [&](char name) { return std::ranges::count(names, std::string(1, name)); };
    if (!std::ranges::all_of(kNames, count)) continue;
    Layout layout{separator, names.size()};
    for (std::size_t i = 0; i < kNames.size(); ++i) {
      if (count(kNames[i]) > 1) throw std::runtime_error(fmt::format("two columns are named {}", kNames[i]));
      layout.columns[i] = std::ranges::find(names, kNames.substr(i, 1)) - names.begin();
    }
    return layout;
  }
  return std::nullopt;
}

/// The layout, if this line holds several numbers and nothing else.
std::optional<Layout> as_first_row(std::string_view line) {
  for (const char separator : kSeparators) {
    const Cells cells = split(line, separator);
    if (cells.size() < 3 || !std::ranges::all_of(cells, [](auto cell) { return parse_number(cell).has_value(); }))
      continue;
    if (cells.size() - (cells.size() == 6 && cells.back().empty() ? 1 : 0) != kNames.size())
      throw std::runtime_error(
          fmt::format("it has {} columns, and no header says which are x, y, z, u and v", cells.size()));
    return Layout{separator, cells.size()};
  }
  return std::nullopt;
}

class Reader {
 public:
  void take(std::string_view line) {
    if (trim(line, " \t,;|\"").empty()) return;
    const std::string_view text = trim(line, " \t\"");
    if ((text.starts_with('#') && !starts_with_sheet_error(text)) || text.starts_with('%') || text.starts_with("//")) {
      // NumPy writes its header as a comment.
      if (const auto header = matches_.points.empty() ? as_header(trim(text, "#%/ \t")) : std::nullopt)
        layout_ = header;
      return;
    }
    if (matches_.points.empty()) {
      if (const std::optional<Layout> header = as_header(line)) {
        layout_ = header;
        return;
      }
      if (!layout_) layout_ = find_layout(line);
      // A header in a comment may have been typed with another separator than the rows have.
      for (const char separator : kSeparators) {
        if (layout_ && split(line, layout_->separator).size() == 1) layout_->separator = separator;
      }
    }
    if (layout_) add_row(line, *layout_);
  }

  MatchList finish() {
    if (!layout_) throw std::runtime_error("it holds no table with the columns x, y, z, u and v");
    return std::move(matches_);
  }

 private:
  /// Nothing for a title.
  std::optional<Layout> find_layout(std::string_view line) {
    const std::optional<Layout> layout = as_first_row(line);
    const auto filled = [](std::string_view cell) { return !cell.empty(); };
    if (layout && std::ranges::count_if(split(title_, layout->separator), filled) == std::ssize(kNames))
      throw std::runtime_error(fmt::format("'{}' above it is neither numbers nor the names x, y, z, u and v", title_));
    title_ = line;
    return layout;
  }

  void add_row(std::string_view line, const Layout& layout) {
    const Cells cells = split(line, layout.separator);
    const std::size_t needed = std::ranges::max(layout.columns) + 1;
    const bool extra =
        cells.size() > layout.cells && std::any_of(cells.begin() + static_cast<std::ptrdiff_t>(layout.cells),
                                                   cells.end(), [](auto cell) { return !cell.empty(); });
    if (cells.size() < needed || extra)
      throw std::runtime_error(fmt::format("it has {} columns, not {}", cells.size(), layout.cells));
    std::array<double, 5> values{};
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::string_view cell = cells[layout.columns[i]];
      const std::optional<double> value = parse_number(cell);
      if (!value) throw std::runtime_error(fmt::format("{} is '{:.40}', which is not a number", kNames[i], cell));
      if (const std::size_t mark = cell.find_first_of(".,"); mark != std::string_view::npos) {
        if (decimal_mark_ != 0 && decimal_mark_ != cell[mark])
          throw std::runtime_error(fmt::format("{} is '{:.40}', but earlier numbers have '{}' before their decimals",
                                               kNames[i], cell, decimal_mark_));
        decimal_mark_ = cell[mark];
      }
      values[i] = *value;
    }
    if (matches_.points.size() == kMaxMatches)
      throw std::runtime_error(fmt::format("there are more than {} matches", kMaxMatches));
    matches_.points.push_back({values[0], values[1], values[2]});
    matches_.pixels.push_back({static_cast<float>(values[3]), static_cast<float>(values[4])});
  }

  std::optional<Layout> layout_;
  std::string_view title_;
  char decimal_mark_ = 0;
  MatchList matches_;
};

}  // namespace

MatchList read_matches(const std::filesystem::path& path) {
  return parse_matches(read_file(path, kMaxTableBytes), path);
}

MatchList parse_matches(std::string_view text, const std::string& path) {
  if (text.find('\0') != std::string_view::npos) throw FileError(path, "it is not UTF-8 text; save it as CSV");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  Reader reader;
  long number = 0;
  try {
    while (!text.empty()) {
      const auto end = static_cast<std::size_t>(
          std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin());
      ++number;
      reader.take(text.substr(0, end));
      text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    }
    number = 0;
    return reader.finish();
  } catch (const std::runtime_error& error) {
    throw FileError(path, number > 0 ? fmt::format("line {}: {}", number, error.what()) : error.what());
  }
}

std::string format_matches(const MatchList& matches) {
  std::string text = "x,y,z,u,v\n";
  for (std::size_t i = 0; i < matches.points.size(); ++i) {
    const Vec3d point = matches.points[i];
    text += fmt::format("{},{},{},{},{}\n", point.x, point.y, point.z, matches.pixels[i].x, matches.pixels[i].y);
  }
  return text;
}

}  // namespace orrery::app
