# Builds everything under Clang's sanitizers, as scripts/sanitize and scripts/fuzz do.
set(ORRERY_SANITIZE "" CACHE STRING "As for -fsanitize=, such as address,undefined or thread")
if(NOT ORRERY_SANITIZE)
  return()
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only")  # Asserts stay on.
add_compile_options(-fsanitize=${ORRERY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=${ORRERY_SANITIZE})
