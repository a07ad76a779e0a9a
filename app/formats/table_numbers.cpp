#include "formats/table_numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "files/files.hpp"

namespace orrery::app {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";

std::optional<double> parse_plain(std::string text) {
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// The number without this mark between its thousands, if that is where it stands.
std::optional<std::string> ungrouped(std::string_view cell, std::string_view mark) {
  const std::size_t sign = cell.starts_with('-') ? 1 : 0;
  std::size_t at = std::min(cell.find_first_not_of(kDecimalDigits, sign), cell.size());
  if (at == sign || at > sign + 3 || cell[sign] == '0' || !cell.substr(at).starts_with(mark)) return std::nullopt;
  std::string plain(cell.substr(0, at));
  for (; cell.substr(at).starts_with(mark); at += 3) {
    at += mark.size();
    if (std::min(cell.find_first_not_of(kDecimalDigits, at), cell.size()) != at + 3) return std::nullopt;
    plain += cell.substr(at, 3);
  }
  if (at < cell.size() && cell[at] != '.' && cell[at] != ',') return std::nullopt;
  return plain.append(cell.substr(at));
}

char mark_in(std::string_view number) {
  const std::size_t at = number.find_first_of(".,");
  return at == std::string_view::npos ? '\0' : number[at];
}

}  // namespace

bool starts_with_sheet_error(std::string_view text) {
  constexpr std::array kErrors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  return std::ranges::any_of(kErrors, [&](const char* error) { return text.starts_with(error); });
}

std::optional<TableNumber> parse_table_number(std::string_view cell) {
  constexpr std::string_view kMinusSign = "\u2212";
  std::string hyphened;
  if (cell.starts_with(kMinusSign)) cell = hyphened.assign("-").append(cell.substr(kMinusSign.size()));
  if (cell.starts_with('+')) cell.remove_prefix(1);
  if (const std::optional<double> value = parse_plain(std::string(cell))) {
    const char mark = mark_in(cell);
    return TableNumber{*value, mark, mark != 0 && ungrouped(cell, {&mark, 1})};
  }
  for (const std::string_view mark : {",", ".", " ", "'", "\u00A0", "\u202F", "\u2019"}) {
    const std::optional<std::string> plain = ungrouped(cell, mark);
    const std::optional<double> value = plain ? parse_plain(*plain) : std::nullopt;
    if (plain && value)
      return TableNumber{*value, mark == "," ? '.' : (mark == "." ? ',' : mark_in(*plain)), false, true};
  }
  constexpr std::array kMissing{"", "na", "n/a", "#n/a", "null", "none"};
  if (std::ranges::count(kMissing, lower_case(cell)) > 0 || starts_with_sheet_error(cell))
    return TableNumber{std::nan("")};
  return std::nullopt;
}

}  // namespace orrery::app
