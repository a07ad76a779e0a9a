# How to compile our kernels. It is no part of what is installed.
add_library(orrery_kernels INTERFACE)
target_include_directories(orrery_kernels INTERFACE .)
# Neither of the first two changes a result; errno and traps only stop loops from vectorising.
target_compile_options(orrery_kernels INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math>" $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)

# The public library.
add_library(orrery_vision STATIC
  exec/host_device.cpp
  exec/thread_pool.cpp
  library/arguments.cpp
  library/context.cpp
  library/cpu_backend.cpp
  library/pnp.cpp
  library/pnp_solver.cpp
  library/points.cpp
  library/staging.cpp
  library/svd.cpp
  library/trajectory_store.cpp
  library/warp.cpp)
add_library(orrery::vision ALIAS orrery_vision)
set_target_properties(orrery_vision PROPERTIES EXPORT_NAME vision POSITION_INDEPENDENT_CODE ON)
target_compile_features(orrery_vision PUBLIC cxx_std_20)
target_compile_options(orrery_vision PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
target_include_directories(orrery_vision PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(orrery_vision PRIVATE $<BUILD_INTERFACE:orrery_kernels> Threads::Threads)
if(CMAKE_CUDA_COMPILER)
  target_sources(orrery_vision PRIVATE
    exec/cuda_condition.cu exec/cuda_device.cpp exec/cuda_graphs.cpp library/cuda_backend.cu)
  target_link_libraries(orrery_vision PRIVATE CUDA::cudart_static)
else()
  target_sources(orrery_vision PRIVATE library/without_cuda.cpp)
endif()

if(NOT ORRERY_APP)
  return()
endif()

# The program's frame, built from the same kernels.
find_package(Ceres REQUIRED)
add_library(orrery_frame STATIC
  features/distances.cpp
  frame/cpu_pipeline.cpp
  frame/trajectory.cpp
  interop/copy_link.cpp
  panorama/cpu_stitcher.cpp
  panorama/exposure.cpp
  panorama/layers.cpp
  panorama/plan.cpp
  panorama/scene_panorama.cpp
  panorama/seams.cpp
  scene/adjust_rotations.cpp
  scene/pair_misses.cpp
  scene/scene_map.cpp
  scene/scene_mapper.cpp
  scene/spots.cpp
  scene/view_graph.cpp
  tracking/target_model.cpp
  world/adjust_bundle.cpp
  world/anchor.cpp
  world/cartographer.cpp
  world/give_depth.cpp
  world/loops.cpp
  world/map_path.cpp
  world/moorings.cpp
  world/pose_graph.cpp
  world/recall.cpp
  world/recogniser.cpp
  world/reconstruction.cpp
  world/relative_poses.cpp
  world/stand.cpp
  world/triangulate.cpp
  world/two_views.cpp
  world/update_tracks.cpp
  world/world_map.cpp
  world/world_mapper.cpp)
target_link_libraries(orrery_frame PUBLIC orrery_kernels orrery_layout orrery_vision PRIVATE Ceres::ceres)
link_opencv(orrery_frame core calib3d)
if(CMAKE_CUDA_COMPILER)
  target_sources(orrery_frame PRIVATE frame/cuda_pipeline.cu interop/shared_link.cpp panorama/cuda_stitcher.cu)
  target_link_libraries(orrery_frame PRIVATE CUDA::cudart_static)
else()
  target_sources(orrery_frame PRIVATE frame/without_cuda.cpp)
endif()
