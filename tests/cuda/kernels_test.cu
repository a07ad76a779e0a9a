#include "cuda/kernel_cases.hpp"
#include "exec/cuda_executor.cuh"

ORRERY_TEST_KERNELS("cuda-kernels", orrery::CudaExecutor)
