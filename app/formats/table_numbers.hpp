// Numbers as spreadsheets write them, where a comma or a point may part decimals or thousands.
#pragma once

#include <optional>
#include <string_view>

namespace orrery::app {

struct TableNumber {
  double value = 0;  ///< NaN for a missing one.
  char mark = 0;     ///< Before its decimals, if it shows which that is.
  /// As in 18,282, the mark may part thousands instead. The value is then a thousand times as much.
  bool mark_in_doubt = false;
  bool grouped = false;  ///< It surely has a thousands separator.
};

/// Nothing if it is no number.
std::optional<TableNumber> parse_table_number(std::string_view cell);

/// Such as #N/A or #DIV/0!, which would otherwise start a comment.
bool starts_with_sheet_error(std::string_view text);

}  // namespace orrery::app
