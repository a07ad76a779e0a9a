#include "media/pipe_writer.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "cli/interruption.hpp"
#include "cli/report.hpp"
#include "media/ffmpeg.hpp"

namespace orrery::app {
namespace {

int open_pipe(const std::string& name) {
  if (name != kStandardOutput) say("waiting for a reader of " + name);
  const int descriptor =
      name == kStandardOutput ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : open(name.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) check_ffmpeg(AVERROR(errno), name, "it could not be opened");
  return descriptor;
}

void free_pipe_context(AVIOContext* context) {
  av_free(context->buffer);
  avio_context_free(&context);
}

}  // namespace

PipeWriter::PipeWriter(const std::string& name) : descriptor_(open_pipe(name)), context_(nullptr, free_pipe_context) {
  constexpr int kBufferBytes = 1 << 16;
  auto* buffer = static_cast<unsigned char*>(av_malloc(kBufferBytes));
  context_.reset(avio_alloc_context(
      buffer, kBufferBytes, 1, this, nullptr,
      [](void* self, auto* bytes, int count) { return static_cast<PipeWriter*>(self)->write(bytes, count); }, nullptr));
  if (!context_) av_free(buffer);
  if (!context_ || buffer == nullptr) throw std::bad_alloc();
}

int PipeWriter::write(const std::uint8_t* bytes, int count) const {
  constexpr int kPatienceMs = 2000;
  for (int done = 0; done < count;) {
    pollfd room{descriptor_.get(), POLLOUT, 0};
    const int ready = poll(&room, 1, kPatienceMs);
    if (ready == 0 && (impatient_ || interrupted())) return AVERROR(ETIMEDOUT);
    if (ready <= 0) continue;
    const ssize_t written =
        ::write(descriptor_.get(), bytes + done, std::min(count - done, PIPE_BUF));  // So much fits.
    if (written < 0) return AVERROR(errno);
    done += static_cast<int>(written);
  }
  return count;
}

}  // namespace orrery::app
