#pragma once

#include <cuda_runtime_api.h>

#include <map>
#include <type_traits>

#include "exec/device.hpp"

namespace orrery {

/// Throws an error that names `action` unless `status` is success.
void check_cuda(cudaError_t status, const char* action);

/// The one owner of a CUDA handle that is a pointer.
template <class Handle>
using CudaHandle = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

/// Everything of the CUDA executor but its launches: one stream on the current device.
class CudaDevice : public Device {
 public:
  CudaDevice();

  Allocation allocate(std::size_t bytes) override;
  Allocation allocate_pinned(std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void clear(void* memory, std::size_t bytes) override;
  void wait() override;
  void mark(int index) override;
  float milliseconds_between(int first, int last) override;
  void replay(int key, const std::function<void()>& enqueue) override;

  cudaStream_t stream() const { return stream_.get(); }

 private:
  CudaHandle<cudaGraphExec_t> record(const std::function<void()>& enqueue);

  CudaHandle<cudaStream_t> stream_;
  std::vector<CudaHandle<cudaEvent_t>> marks_;
  std::map<int, CudaHandle<cudaGraphExec_t>> graphs_;
  bool recording_ = false;
};

}  // namespace orrery
