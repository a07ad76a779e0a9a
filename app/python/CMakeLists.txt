# The module orrery._core. pyproject.toml builds it, and packs it with the folder orrery/.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)  # For nanobind's own library.
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS arrays.cpp gil.cpp kernels.cpp module.cpp session.cpp)
set_target_properties(_core PROPERTIES COMPILE_WARNING_AS_ERROR ${ORRERY_WERROR})
target_compile_definitions(_core PRIVATE ORRERY_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE orrery_input $<TARGET_NAME_IF_EXISTS:CUDA::cudart_static>)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)  # PyTorch has a CUDA runtime of its own.
install(TARGETS _core LIBRARY DESTINATION orrery COMPONENT python)
