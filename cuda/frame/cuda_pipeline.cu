#include "exec/cuda_executor.cuh"
#include "frame/basic_pipeline.hpp"

namespace orrery {

std::unique_ptr<Pipeline> make_cuda_pipeline(const PipelineConfig& config) {
  return std::make_unique<BasicPipeline<CudaExecutor>>(config);
}

}  // namespace orrery
