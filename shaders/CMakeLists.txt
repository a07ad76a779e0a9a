find_program(GLSLC glslc REQUIRED)
set(modules "")
foreach(source bounds.comp clear.frag clear.vert compose.comp content.frag content.vert depth.frag light.comp
    marker.frag marker.vert panel.frag panel.vert shadow.frag soften.comp trail.frag trail.vert view.frag view.vert)
  set(module ${CMAKE_CURRENT_BINARY_DIR}/${source})
  add_custom_command(OUTPUT ${module}
    COMMAND ${GLSLC} -Werror --target-env=vulkan1.2 -o ${module} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    DEPENDS ${source} common.glsl content.glsl layout.h real_depth.glsl
    VERBATIM)
  list(APPEND modules ${module})
endforeach()
embed_files(orrery_shaders orrery::shaders shaders.hpp ${modules})
