add_library(orrery_vision STATIC
  exec/host_device.cpp
  exec/thread_pool.cpp
  frame/cpu_pipeline.cpp
  interop/copy_link.cpp
  panorama/plan.cpp
  tracking/target_model.cpp
  tracking/trajectory.cpp)
target_include_directories(orrery_vision PUBLIC .)
target_link_libraries(orrery_vision PUBLIC orrery_layout Threads::Threads)
# Neither changes a result; errno and traps only stop loops from vectorising.
target_compile_options(orrery_vision PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno -fno-trapping-math>)

if(CMAKE_CUDA_COMPILER)
  target_sources(orrery_vision PRIVATE exec/cuda_device.cpp frame/cuda_pipeline.cu interop/shared_link.cpp)
  target_link_libraries(orrery_vision PRIVATE CUDA::cudart_static)
  target_compile_options(orrery_vision PUBLIC $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
else()
  target_sources(orrery_vision PRIVATE frame/without_cuda.cpp)
endif()
