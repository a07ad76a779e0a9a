#include "exec/cuda_executor.cuh"
#include "panorama/basic_stitcher.hpp"

namespace orrery {

template std::unique_ptr<Stitcher> make_stitcher<CudaExecutor>(const FrameFormat& format, int slots);

}  // namespace orrery
