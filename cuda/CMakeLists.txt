include(../cmake/rooms.cmake)

# How to compile our kernels. It is no part of what is installed.
add_library(orrery_kernel_options INTERFACE)
target_include_directories(orrery_kernel_options INTERFACE include)
# Neither of the first two changes a result; errno and traps only stop loops from vectorising.
target_compile_options(orrery_kernel_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--threads=2>")

if(CMAKE_CUDA_COMPILER)
  target_compile_definitions(orrery_kernel_options INTERFACE ORRERY_WITH_CUDA
    # CUB would read the headers of every small float type and of NVTX, for seconds in each file.
    "$<$<COMPILE_LANGUAGE:CUDA>:CCCL_DISABLE_FP16_SUPPORT;CCCL_DISABLE_NVTX>")
  set(cuda_runtime CUDA::cudart_static)
  set(cuda_executor cuda_condition.cu cuda_device.cpp cuda_executor.cu cuda_graphs.cpp)
  set(cuda_backend cuda_backend.cu)
  set(cuda_link shared_link.cpp)
else()
  set(cuda_executor without_cuda.cpp)
  set(cuda_backend without_cuda.cpp)
endif()

function(add_public_library name)
  add_library(orrery_${name} STATIC ${ARGN})
  add_library(orrery::${name} ALIAS orrery_${name})
  set_target_properties(orrery_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_compile_features(orrery_${name} PUBLIC cxx_std_20)
  target_include_directories(orrery_${name} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(orrery_${name} PRIVATE Threads::Threads ${cuda_runtime})
endfunction()

add_public_library(vision)
add_room(orrery_vision exec LINKS ${cuda_runtime}
  SOURCES cpu_executor.cpp decision_log.cpp host_device.cpp parallel.cpp thread_pool.cpp ${cuda_executor})
add_room(orrery_vision math USES exec SOURCES grey_frame.cpp)
add_room(orrery_vision optim USES math)
add_room(orrery_vision camera USES math SOURCES intrinsics_estimator.cpp)
add_room(orrery_vision pose USES camera optim KERNELS kernels.cpp)
add_room(orrery_vision warp USES camera KERNELS kernels.cpp)
add_room(orrery_vision library USES pose warp
  SOURCES arguments.cpp context.cpp cpu_backend.cpp pixels.cpp pnp.cpp pnp_solver.cpp points.cpp staging.cpp svd.cpp
    trajectory_store.cpp warp.cpp ${cuda_backend})

# A program that wants only orrery::vision need not have these, and does not wait for the tracker to compile.
if(ORRERY_APP OR ORRERY_PYTHON)
  find_package(Eigen3 REQUIRED)
else()
  find_package(Eigen3 QUIET)
endif()
orrery_find_opencv(orrery::opencv core imgproc calib3d aruco)
if(NOT Eigen3_FOUND OR NOT TARGET orrery::opencv)
  message(STATUS "orrery::tracker is left out: it needs Eigen, and OpenCV's core, imgproc, calib3d and aruco.")
  return()
endif()

add_public_library(tracker)
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(orrery_tracker PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
target_link_libraries(orrery_tracker PUBLIC orrery_vision PRIVATE orrery::opencv)
add_room(orrery_tracker features USES math SOURCES distances.cpp matching.cpp KERNELS kernels.cpp)
add_room(orrery_tracker bundle USES camera optim SOURCES bundle_adjuster.cpp layout.cpp resect.cpp KERNELS kernels.cpp)
add_room(orrery_tracker reconstruction USES bundle features LINKS orrery::opencv
  SOURCES choose_model.cpp control_points.cpp fitting.cpp grow.cpp image_motion.cpp join.cpp localise.cpp recognise.cpp
    reconstruction.cpp relative_poses.cpp seed.cpp shots.cpp solve_clip.cpp target_map.cpp track_store.cpp)
add_room(orrery_tracker targets USES library reconstruction LINKS orrery::opencv
  SOURCES target_detection.cpp target_tracker.cpp planar/measure_detail.cpp planar/target_model.cpp
    fiducial/chessboard.cpp fiducial/fiducial_detector.cpp fiducial/find_chessboard.cpp fiducial/marker_dictionary.cpp
    fiducial/marker_search.cpp
  KERNELS fiducial/kernels.cpp planar/kernels.cpp)
add_room(orrery_tracker rotation USES targets
  SOURCES adjust_rotations.cpp pair_matcher.cpp pair_misses.cpp rotation_map.cpp rotation_mapper.cpp rotation_tracker.cpp
    view_graph.cpp viewpoints.cpp
  KERNELS kernels.cpp)
add_room(orrery_tracker anchors USES reconstruction SOURCES level.cpp outline.cpp patch_depth.cpp surface.cpp)
add_room(orrery_tracker slam/map USES anchors features pose
  SOURCES anchor.cpp atlas.cpp cloud.cpp marker_scale.cpp sparse_map.cpp submap_alignments.cpp target_alignment.cpp)
add_room(orrery_tracker slam/loop USES slam/map LINKS $<BUILD_INTERFACE:Eigen3::Eigen>
  SOURCES close_loop.cpp feature_locator.cpp place_recogniser.cpp pose_graph.cpp saved_map_finder.cpp)
add_room(orrery_tracker slam/mapping USES slam/loop
  SOURCES excerpt.cpp local_mapper.cpp relocalise_landmarks.cpp revise.cpp travel.cpp)
add_room(orrery_tracker slam/frontend USES slam/map targets
  SOURCES frontend.cpp frontend_mirror.cpp update_tracks.cpp KERNELS pose_kernels.cpp track_kernels.cpp)
add_room(orrery_tracker slam USES slam/frontend slam/mapping SOURCES keyframe_selector.cpp mapper.cpp)
add_room(orrery_tracker tracker USES rotation slam/frontend
  SOURCES frame_explainer.cpp tracking_stages.cpp KERNELS kernels.cpp)
add_room(orrery_tracker solve USES tracker
  SOURCES export_map.cpp final_solution.cpp map_path.cpp save_map.cpp set_world.cpp solution.cpp solution_bytes.cpp
    solved_scene.cpp standing_target.cpp trajectory.cpp)
add_room(orrery_tracker panorama USES rotation LINKS $<BUILD_INTERFACE:Eigen3::Eigen> orrery::opencv
  SOURCES crop.cpp exposure.cpp highlights.cpp layers.cpp panorama_builder.cpp patches.cpp plan.cpp seams.cpp stitcher.cpp
  KERNELS kernels.cpp)
add_room(orrery_tracker photos USES panorama
  SOURCES adjust_photos.cpp arrange.cpp chain.cpp groups.cpp judge_pair.cpp likely_pairs.cpp mosaic_keyframes.cpp
    photo_matcher.cpp photo_pair.cpp photo_pictures.cpp photo_stitcher.cpp piece_store.cpp study.cpp
  KERNELS kernels.cpp)
add_room(orrery_tracker interop USES math LINKS ${cuda_runtime} SOURCES copy_link.cpp display_link.cpp ${cuda_link})
target_link_libraries(orrery_room_interop INTERFACE orrery_layout)
add_room(orrery_tracker depth USES bundle interop LINKS orrery::opencv
  SOURCES dense_depth.cpp KERNELS foreground_kernels.cpp kernels.cpp)
add_room(orrery_tracker display USES depth panorama solve
  SOURCES display_stages.cpp occlusion.cpp solved_content.cpp KERNELS kernels.cpp)
add_room(orrery_tracker system USES display photos slam solve
  SOURCES display.cpp mosaic.cpp photo_set.cpp pipeline.cpp pipeline_anchors.cpp pipeline_solving.cpp saved_map.cpp
    tracker.cpp tracker_options.cpp)
