// Where a video goes, and the container that suits that place.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "files/new_file.hpp"
#include "media/pipe_writer.hpp"

struct AVCodec;
struct AVFormatContext;

namespace orrery::app {

enum class OutletKind { kFile, kPipe, kStream, kWebcam };

/// A pipe is /dev/stdout or a FIFO, a stream is a URL, and a webcam is a V4L2 device.
OutletKind outlet_kind(const std::string& name);

/// Whether its reader takes frames only at the pace at which they were filmed.
inline bool is_real_time(OutletKind kind) { return kind == OutletKind::kStream || kind == OutletKind::kWebcam; }

class VideoOutlet {
 public:
  explicit VideoOutlet(const std::string& name);

  const std::string& name() const { return name_; }
  /// Whether it is read while it is written, so that no frame may be held back.
  bool is_live() const { return kind_ != OutletKind::kFile; }
  OutletKind kind() const { return kind_; }
  AVFormatContext& format() const { return *format_; }
  const AVCodec& encoder() const { return *encoder_; }

  /// Once the format has its streams. It waits for the reader of a FIFO.
  void open();
  /// As for a PipeWriter.
  void stop_waiting() {
    if (pipe_) pipe_->stop_waiting();
  }
  /// Throws if the status of a write is an error.
  void check(int status) const;
  /// Only this gives a file its name.
  void finish();

 private:
  std::string name_;
  OutletKind kind_;
  std::optional<NewFile> file_;
  std::optional<PipeWriter> pipe_;
  std::unique_ptr<AVFormatContext, void (*)(AVFormatContext*)> format_;
  const AVCodec* encoder_ = nullptr;
};

}  // namespace orrery::app
