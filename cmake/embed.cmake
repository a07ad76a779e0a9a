# embed_files(TARGET NAMESPACE HEADER FILE...) puts files into a target.
#
# The generated HEADER declares `std::span<const std::byte> NAMESPACE::name()` for each file, where `name` is the file's
# name with underscores for dots. The bytes are aligned to 16.
function(embed_files target namespace header)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  set(declarations "")
  set(definitions "")
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    set(symbol ${target}_${name})
    string(APPEND declarations "std::span<const std::byte> ${name}();\n")
    string(APPEND definitions
      "asm(R\"(.pushsection .rodata\n.balign 16\n${symbol}:\n.incbin \"${file}\"\n${symbol}_end:\n.popsection)\");\n"
      "extern \"C\" const std::byte ${symbol}[], ${symbol}_end[];\n"
      "std::span<const std::byte> ${namespace}::${name}() { return {${symbol}, ${symbol}_end}; }\n")
  endforeach()
  file(CONFIGURE OUTPUT ${folder}/${header} CONTENT
    "#pragma once\n#include <cstddef>\n#include <span>\nnamespace ${namespace} {\n${declarations}}\n")
  file(CONFIGURE OUTPUT ${folder}/${target}.cpp CONTENT "#include \"${header}\"\n${definitions}")
  set_source_files_properties(${folder}/${target}.cpp PROPERTIES OBJECT_DEPENDS "${ARGN}")
  add_library(${target} STATIC ${folder}/${target}.cpp)
  set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "")  # A cache cannot see what .incbin reads.
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)  # It would drop OBJECT_DEPENDS.
  target_include_directories(${target} SYSTEM PUBLIC ${folder})
endfunction()
