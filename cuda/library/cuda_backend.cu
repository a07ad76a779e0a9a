#include <stdexcept>

#include "exec/cuda_executor.cuh"
#include "exec/cuda_probe.hpp"
#include "library/basic_backend.hpp"

namespace orrery {

CudaProbe probe_cuda() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return {false, "no NVIDIA driver is installed", {}};
  int device = 0;
  cudaDeviceProp card{};
  cudaError_t status = cudaGetDevice(&device);
  if (status == cudaSuccess) status = cudaGetDeviceProperties(&card, device);
  if (status != cudaSuccess) return {false, cudaGetErrorString(status), {}};
  cudaFuncAttributes kernel{};
  status = cudaFuncGetAttributes(&kernel, reinterpret_cast<const void*>(&run_kernel<FillMatchTable>));
  if (status != cudaSuccess) return {false, std::string(card.name) + ": " + cudaGetErrorString(status), {}};
  CudaProbe probe{true, card.name, {}};
  std::memcpy(probe.uuid.data(), card.uuid.bytes, probe.uuid.size());
  return probe;
}

Context Context::cuda(CUstream_st* stream) {
  if (const CudaProbe probe = probe_cuda(); !probe.usable)
    throw std::runtime_error("CUDA cannot be used: " + probe.text);
  return Context(std::make_unique<BasicBackend<CudaExecutor>>(stream));
}

}  // namespace orrery
