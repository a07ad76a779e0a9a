#include "exec/cuda_device.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "exec/cuda_cards.hpp"

namespace orrery {

void check_cuda(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // Or the next launch would be blamed for it.
  throw std::runtime_error(std::string("CUDA could not ") + action + ": " + cudaGetErrorString(status));
}

std::vector<std::string> describe_cuda_cards() {
  std::vector<std::string> lines;
  int driver = 0;
  cudaDriverGetVersion(&driver);
  cudaDeviceProp card{};
  for (int i = 0; cudaGetDeviceProperties(&card, i) == cudaSuccess; ++i) {
    using std::to_string;
    lines.push_back(std::string(card.name) + ": sm_" + to_string(10 * card.major + card.minor) + ", " +
                    to_string(card.totalGlobalMem >> 20) + " MiB, a driver for CUDA " + to_string(driver / 1000) + "." +
                    to_string(driver % 1000 / 10));
  }
  static_cast<void>(cudaGetLastError());  // The list ends with one.
  return lines;
}

CudaDevice::CudaDevice(cudaStream_t stream) : CudaDevice() { stream_ = stream; }

CudaDevice::CudaDevice() : own_stream_(nullptr, cudaStreamDestroy) {
  check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
  own_stream_.reset(stream_);
  for (int i = 0; i < kMarks; ++i) {
    cudaEvent_t event = nullptr;
    check_cuda(cudaEventCreate(&event), "create an event");
    marks_.emplace_back(event, cudaEventDestroy);
  }
}

Allocation CudaDevice::allocate(std::size_t bytes) {
  void* memory = nullptr;
  check_cuda(cudaMalloc(&memory, std::max<std::size_t>(bytes, 1)), "allocate device memory");
  Allocation allocation(memory, [](void* block) { cudaFree(block); });
  clear(memory, bytes);
  return allocation;
}

Allocation CudaDevice::allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  check_cuda(cudaMallocHost(&memory, bytes), "allocate pinned memory");
  return {memory, [](void* block) { cudaFreeHost(block); }};
}

void CudaDevice::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copy memory");
}

void CudaDevice::copy_rows(void* to, std::size_t to_step, const void* from, std::size_t from_step, std::size_t bytes,
                           std::size_t rows) {
  if (rows == 1 || (to_step == bytes && from_step == bytes)) return copy(to, from, bytes * rows);
  check_cuda(cudaMemcpy2DAsync(to, to_step, from, from_step, bytes, rows, cudaMemcpyDefault, stream()), "copy rows");
}

bool CudaDevice::holds(const void* memory) {
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, memory), "tell where an array is");
  return attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
}

void CudaDevice::clear(void* memory, std::size_t bytes) {
  check_cuda(cudaMemsetAsync(memory, 0, bytes, stream()), "clear memory");
}

void CudaDevice::wait() { check_cuda(cudaStreamSynchronize(stream()), "finish its work"); }

void CudaDevice::mark(int index) {
  const unsigned flags = recording_ ? cudaEventRecordExternal : cudaEventRecordDefault;
  check_cuda(cudaEventRecordWithFlags(marks_.at(index).get(), stream(), flags), "record an event");
}

float CudaDevice::milliseconds_between(int first, int last) {
  float milliseconds = 0;
  check_cuda(cudaEventElapsedTime(&milliseconds, marks_.at(first).get(), marks_.at(last).get()), "read a timer");
  return milliseconds;
}

void CudaDevice::replay(int key, const std::function<void()>& enqueue) {
  auto graph = graphs_.find(key);
  if (graph == graphs_.end()) graph = graphs_.emplace(key, record(enqueue)).first;
  check_cuda(cudaGraphLaunch(graph->second.get(), stream()), "launch a graph");
}

CudaHandle<cudaGraphExec_t> CudaDevice::record(const std::function<void()>& enqueue) {
  check_cuda(cudaStreamBeginCapture(own_stream_.get(), cudaStreamCaptureModeThreadLocal), "begin a graph");
  recording_ = true;
  std::exception_ptr failure;
  try {
    enqueue();
  } catch (...) {
    failure = std::current_exception();  // The capture must end either way.
  }
  recording_ = false;
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(own_stream_.get(), &graph);
  const CudaHandle<cudaGraph_t> owner(graph, cudaGraphDestroy);
  if (failure) std::rethrow_exception(failure);
  check_cuda(status, "record a graph");
  cudaGraphExec_t executable = nullptr;
  check_cuda(cudaGraphInstantiate(&executable, graph, 0), "instantiate a graph");
  return {executable, cudaGraphExecDestroy};
}

}  // namespace orrery
