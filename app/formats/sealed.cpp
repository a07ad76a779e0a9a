#include "formats/sealed.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include "cli/report.hpp"
#include "exec/byte_archive.hpp"

namespace orrery::app {
namespace {

struct SealHeader {
  std::uint32_t version, body_bytes, checksum;
};

}  // namespace

std::uint32_t checksum_of(std::string_view bytes, std::uint32_t before) {
  if (bytes.empty()) return before;  // Given no address, zlib starts again.
  return static_cast<std::uint32_t>(crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string Seal::around(std::string_view body) const {
  ByteWriter file{std::string(magic)};
  file.numbers(SealHeader{version, static_cast<std::uint32_t>(body.size()), checksum_of(body)});
  return std::move(file.bytes.append(body));
}

std::string_view Seal::body_of(std::string_view bytes, const std::string& name) const {
  const auto refusal = [&](const std::string& cause) { return FileError(name, fmt::format("the {} {}", noun, cause)); };
  if (!magic.starts_with(bytes.substr(0, magic.size())))
    throw FileError(name, fmt::format("it is not a {} that Orrery wrote", noun));
  if (bytes.size() < magic.size() + sizeof(SealHeader)) throw refusal("is cut off in its header");
  ByteReader reader{bytes.substr(magic.size())};
  SealHeader header{};
  reader.numbers(header);
  if (header.version != version)
    throw refusal(fmt::format("has version {}, and this Orrery reads only version {}", header.version, version));
  if (reader.rest.size() < header.body_bytes)
    throw refusal(fmt::format("is cut off: {} bytes are missing", header.body_bytes - reader.rest.size()));
  if (reader.rest.size() > header.body_bytes || checksum_of(reader.rest) != header.checksum)
    throw refusal("has been altered: its checksum does not fit");
  return reader.rest;
}

}  // namespace orrery::app
