#include <cstring>

#include "exec/cuda_executor.cuh"
#include "frame/basic_pipeline.hpp"

namespace orrery {

CudaProbe probe_cuda() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return {false, "no NVIDIA driver is installed", {}};
  cudaDeviceProp card{};
  if (const cudaError_t status = cudaGetDeviceProperties(&card, 0); status != cudaSuccess)
    return {false, cudaGetErrorString(status), {}};
  cudaFuncAttributes kernel{};
  const auto* any_kernel = reinterpret_cast<const void*>(&run_kernel<BeginFrame>);
  if (const cudaError_t status = cudaFuncGetAttributes(&kernel, any_kernel); status != cudaSuccess) {
    return {false, std::string(card.name) + ": " + cudaGetErrorString(status), {}};
  }
  CudaProbe probe{true, card.name, {}};
  std::memcpy(probe.uuid.data(), card.uuid.bytes, probe.uuid.size());
  return probe;
}

std::unique_ptr<Pipeline> make_cuda_pipeline(const PipelineConfig& config) {
  return std::make_unique<BasicPipeline<CudaExecutor>>(config);
}

}  // namespace orrery
