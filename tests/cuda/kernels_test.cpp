#include "cuda/kernel_cases.hpp"
#include "exec/cpu_executor.hpp"
#include "support/shuffled_executor.hpp"

ORRERY_TEST_KERNELS("cpu-kernels", orrery::CpuExecutor)
ORRERY_TEST_KERNELS("shuffled-kernels", orrery::test::ShuffledExecutor)
