#include "exec/cpu_executor.hpp"
#include "panorama/basic_stitcher.hpp"

namespace orrery {

template std::unique_ptr<Stitcher> make_stitcher<CpuExecutor>(const FrameFormat& format, int slots);

}  // namespace orrery
