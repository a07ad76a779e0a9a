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
  /// With a stream of its own.
  CudaDevice();
  /// On a stream that outlives it.
  explicit CudaDevice(cudaStream_t stream);

  Allocation allocate(std::size_t bytes) override;
  Allocation allocate_pinned(std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void copy_rows(void* to, std::size_t to_step, const void* from, std::size_t from_step, std::size_t bytes,
                 std::size_t rows) override;
  void clear(void* memory, std::size_t bytes) override;
  bool holds(const void* memory) override;
  void wait() override;
  void mark(int index) override;
  float milliseconds_between(int first, int last) override;
  void replay(int key, const std::function<void()>& enqueue) override;
  void forget_replays() override { graphs_.clear(); }

  cudaStream_t stream() const { return recording_ ? own_stream_.get() : stream_; }

 private:
  CudaHandle<cudaGraphExec_t> record(const std::function<void()>& enqueue);

  CudaHandle<cudaStream_t> own_stream_;  ///< Graphs are recorded on it: a caller's stream may not allow that.
  cudaStream_t stream_ = nullptr;
  std::vector<CudaHandle<cudaEvent_t>> marks_;
  std::map<int, CudaHandle<cudaGraphExec_t>> graphs_;
  bool recording_ = false;
};

}  // namespace orrery
