// Bytes behind a header that names them, and gives their version, their size and their checksum.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace orrery::app {

/// CRC-32. It goes on from the one of the bytes `before` these.
std::uint32_t checksum_of(std::string_view bytes, std::uint32_t before = 0);

struct Seal {
  std::string_view magic;
  std::uint32_t version;
  const char* noun;  ///< For messages.

  std::string around(std::string_view body) const;
  /// Throws a FileError for that name, unless it is whole.
  std::string_view body_of(std::string_view bytes, const std::string& name) const;
};

}  // namespace orrery::app
