// A pipe for FFmpeg to write to. FFmpeg's own would wait for ever for a reader that has paused.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "files/descriptor.hpp"

struct AVIOContext;

namespace orrery::app {

constexpr const char* kStandardOutput = "/dev/stdout";

class PipeWriter {
 public:
  /// It waits until a FIFO has a reader.
  explicit PipeWriter(const std::string& name);
  PipeWriter(const PipeWriter&) = delete;
  PipeWriter& operator=(const PipeWriter&) = delete;

  AVIOContext* context() const { return context_.get(); }
  /// From now on, as after Ctrl-C, a write fails if the reader takes nothing for two seconds. For any thread.
  void stop_waiting() { impatient_ = true; }

 private:
  int write(const std::uint8_t* bytes, int count) const;

  FileDescriptor descriptor_;
  std::unique_ptr<AVIOContext, void (*)(AVIOContext*)> context_;
  std::atomic<bool> impatient_ = false;
};

}  // namespace orrery::app
