// libFuzzer's entry. $ORRERY_FUZZ names the parser.
#include <cstdint>

#include "fuzz/parsers.hpp"
#include "support/environment.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::string kParser = orrery::test::variable("ORRERY_FUZZ");
  orrery::test::feed_parser(kParser, {data, data + size});
  return 0;
}
