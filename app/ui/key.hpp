#pragma once

namespace orrery::app {

struct Key {
  /// Keys that type nothing, past the end of Unicode.
  enum Special : char32_t {
    kLeft = 0x110000,
    kRight,
    kUp,
    kDown,
    kHome,
    kEnd,
    kTab,
    kEnter,
    kEscape,
    kBackspace,
    kDelete,
    kF1,
    kF11
  };

  char32_t code = 0;  ///< What it types, in lower case if with Ctrl, or a Special. Zero for no key.
  bool ctrl = false;
  bool shift = false;  ///< Only with a Special.

  bool operator==(const Key&) const = default;
  bool types() const { return code != 0 && code < kLeft && !ctrl; }
};

}  // namespace orrery::app
