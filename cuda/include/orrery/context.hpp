#pragma once

#include <memory>

struct CUstream_st;  // What a cudaStream_t points to.

namespace orrery {

class Backend;

/// Where the library's functions run, and their working memory. There is no other state, so each thread needs only a
/// context of its own.
///
/// With CUDA, every array may be in host or in device memory. A call whose arrays are all on the device is queued on
/// the stream and returns at once; any other returns when it is done. The CPU takes host memory only.
///
/// Functions throw std::invalid_argument for arguments that break their contract, and std::runtime_error if CUDA fails.
class Context {
 public:
  /// With zero, one thread for each core that the process may use.
  static Context cpu(int threads = 0);
  /// `stream` must outlive the context, and its device must be current in every call. Throws, with the reason, if
  /// there is no usable card.
  static Context cuda(CUstream_st* stream = nullptr);

  Context(Context&& other) noexcept;
  Context& operator=(Context&& other) noexcept;
  ~Context();

  /// Returns when all that was queued is done.
  void wait();

 private:
  friend class Backend;
  explicit Context(std::unique_ptr<Backend> backend);

  std::unique_ptr<Backend> backend_;
};

}  // namespace orrery
