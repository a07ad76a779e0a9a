# Enables CUDA if there is an nvcc that can build this project, and leaves CMAKE_CUDA_COMPILER false otherwise.

set(reason "ORRERY_CUDA is off")
if(ORRERY_CUDA)
  find_program(ORRERY_NVCC nvcc NO_CACHE HINTS /usr/local/cuda/bin /opt/cuda/bin)
  if(CMAKE_CUDA_COMPILER)
    set(ORRERY_NVCC ${CMAKE_CUDA_COMPILER})
  elseif(DEFINED ENV{CUDACXX})
    set(ORRERY_NVCC $ENV{CUDACXX})
  endif()
  set(reason "nvcc was not found")
endif()

if(ORRERY_NVCC)
  set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/nvcc_probe.cu)
  file(WRITE ${probe} "static_assert(__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204);\n")
  execute_process(COMMAND ${ORRERY_NVCC} -std=c++20 -c ${probe} -o ${probe}.o RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  set(reason "${ORRERY_NVCC} is older than 12.4, or does not accept this C++ compiler")
  if(failed EQUAL 0)
    set(reason "")
  endif()
endif()

if(reason)
  set(CMAKE_CUDA_COMPILER NOTFOUND)
  set(ORRERY_BUILD_NOTE "This build is CPU only: ${reason}.")
  # PCI vendor 0x10de is NVIDIA. This finds a card even where its driver is missing.
  if(NOT DEFINED ORRERY_PCI_VENDORS)
    file(GLOB ORRERY_PCI_VENDORS /sys/bus/pci/devices/*/vendor)
  endif()
  foreach(vendor IN LISTS ORRERY_PCI_VENDORS)
    file(STRINGS ${vendor} id)
    if(id STREQUAL "0x10de" AND ORRERY_CUDA)
      string(APPEND ORRERY_BUILD_NOTE "\nThis machine has an NVIDIA card. To use it, install the CUDA Toolkit 12.4 or newer"
        " from https://developer.nvidia.com/cuda-downloads or conda-forge (cuda-toolkit; Debian 12's is too old),"
        " put nvcc on PATH, and build again.")
      break()
    endif()
  endforeach()
else()
  set(CMAKE_CUDA_COMPILER ${ORRERY_NVCC})
  if(DEFINED ENV{CUDAARCHS})  # CMake itself reads it only in a new build folder.
    set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "CUDA architectures")
  endif()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES OFF)
    # Machine code for Turing, for Ampere and Ada, for Hopper and for RTX 50. Other newer cards compile the PTX. Making
    # PTX takes most of the time, so all but Turing share Ampere's, which CMAKE_CUDA_ARCHITECTURES cannot say.
    execute_process(COMMAND ${ORRERY_NVCC} --list-gpu-code OUTPUT_VARIABLE known_codes)
    string(REGEX MATCHALL "sm_(80|90|120)" codes "${known_codes}")
    list(JOIN codes , codes)
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-gencode=arch=compute_75,code=sm_75>"
      "$<$<COMPILE_LANGUAGE:CUDA>:-gencode=arch=compute_80,code=[compute_80,${codes}]>")
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  # CMake 3.25.1 does not know these, and would silently compile an older C++.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  set(ORRERY_BUILD_NOTE "This build has the CUDA and CPU back ends (nvcc ${CMAKE_CUDA_COMPILER_VERSION}).")
endif()

message(STATUS "${ORRERY_BUILD_NOTE}")
file(WRITE ${PROJECT_BINARY_DIR}/build-note.txt "${ORRERY_BUILD_NOTE}\n")
