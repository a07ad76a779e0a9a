// Declared in ../../builtins.hpp.
