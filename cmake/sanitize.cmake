# Builds everything under Clang's sanitizers, as scripts/sanitize and scripts/fuzz do.
set(ORRERY_SANITIZE "" CACHE STRING "As for -fsanitize=, such as address,undefined or thread")
if(NOT ORRERY_SANITIZE)
  return()
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -gline-tables-only")  # Asserts stay on.
add_compile_options(-fsanitize=${ORRERY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
if(NOT ORRERY_SANITIZE MATCHES fuzzer)
  # These keep every small vector in memory, and more than double the time. ASan finds most of what they would.
  add_compile_options(-fno-sanitize=null,alignment,object-size,pointer-overflow,vptr)
  # UBSan's messages make small functions too large to inline. A trap gives the line, through ASan.
  add_compile_options(-fsanitize-trap=undefined)
endif()
add_link_options(-fsanitize=${ORRERY_SANITIZE})
link_libraries($<BUILD_INTERFACE:orrery_sanitizers>)
add_library(orrery_sanitizers INTERFACE)
target_sources(orrery_sanitizers INTERFACE
  $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${PROJECT_SOURCE_DIR}/tests/support/sanitizers.cpp>)
