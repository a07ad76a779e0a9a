find_package(Vulkan 1.3 REQUIRED)
find_package(glm REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(draco REQUIRED IMPORTED_TARGET GLOBAL draco)
pkg_check_modules(tinygltf REQUIRED IMPORTED_TARGET GLOBAL tinygltf stb)
# Draco exports another version of tinygltf. This links it after ours, so that its functions do not stand in for those.
target_link_libraries(PkgConfig::tinygltf INTERFACE PkgConfig::draco)

# Dear ImGui has no build of its own, so every distribution packs it in another way. Debian's needs stb.
find_path(IMGUI_INCLUDE imgui.h PATH_SUFFIXES imgui REQUIRED)
find_library(IMGUI imgui REQUIRED)
add_library(orrery_imgui INTERFACE)
target_include_directories(orrery_imgui SYSTEM INTERFACE ${IMGUI_INCLUDE})
target_link_libraries(orrery_imgui INTERFACE ${IMGUI} PkgConfig::tinygltf)

add_library(orrery_render STATIC
  gpu/context.cpp
  gpu/presenter.cpp
  gpu/program.cpp
  gpu/resources.cpp
  gpu/slot_ring.cpp
  gpu/swapchain.cpp
  model/accessor.cpp
  model/gltf.cpp
  model/gltf_draco.cpp
  model/gltf_files.cpp
  model/gltf_json.cpp
  model/gltf_limits.cpp
  model/gltf_materials.cpp
  model/gltf_meshes.cpp
  model/gltf_nodes.cpp
  model/picture.cpp
  model/pose.cpp
  model/specular_glossiness.cpp
  passes/content_pass.cpp
  passes/model_drawer.cpp
  passes/panel_pass.cpp
  renderer.cpp)
target_include_directories(orrery_render PUBLIC .)
# The loader is opened at run time, so a run that draws nothing needs no Vulkan.
target_link_libraries(orrery_render
  PUBLIC glm::glm orrery_layout
  PRIVATE orrery_shaders Vulkan::Headers orrery_imgui nlohmann_json::nlohmann_json PkgConfig::tinygltf
    ${CMAKE_DL_LIBS})
join_sources(orrery_render)
