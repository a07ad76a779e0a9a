// Feeds bytes to the parsers that we wrote, for libFuzzer and for the tests.
#pragma once

#include <array>
#include <string>

namespace orrery::test {

/// Each has a folder here, with samples and with what the fuzzer has found.
constexpr std::array kParsers{"calibration", "gltf", "map", "matches", "scene", "settings", "solve", "words"};

/// Returns whether the bytes were accepted. Throws a logic error if what came of them is unsound, and lets through
/// whatever the parser must not throw.
bool feed_parser(const std::string& parser, const std::string& bytes);

}  // namespace orrery::test
