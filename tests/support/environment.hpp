// What the environment tells the tests.
#pragma once

#include <cstdlib>
#include <string>

namespace orrery::test {

inline std::string variable(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : value;
}

/// `cpu`, `cuda`, or for the tests that link the pipeline, `shuffled`.
inline std::string backend() { return variable("ORRERY_TEST_BACKEND", "cpu"); }

inline std::string data_folder() { return variable("ORRERY_TEST_DATA"); }

}  // namespace orrery::test
