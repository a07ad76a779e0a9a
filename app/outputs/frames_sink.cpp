#include <fmt/format.h>

#include "files/files.hpp"
#include "outputs/encoders.hpp"
#include "outputs/exports.hpp"
#include "outputs/sinks.hpp"

namespace orrery::app {
namespace {

/// Images are encoded beside the loop, so a failure is thrown by a later call.
class FramesSink final : public Sink {
 public:
  explicit FramesSink(const std::string& folder) : Sink(folder) {
    make_folder(folder);
    require_writable(frame_path(0));
    if (std::vector<std::filesystem::path> earlier = frame_files_in(folder); !earlier.empty())
      set_.emplace(std::move(earlier));
  }

  bool wants_view() const override { return !given_up_; }

  void add(const TrackedFrame& frame) override {
    if (given_up_) return;
    attempt([&] {
      encoders_.start([this, picture = frame.view(), file = frame_path(frame.time.number)] {
        const std::string bytes = encode_image(picture->view(), ImageType::kPng, Alpha::kDrop);
        set_ ? set_->write(file, bytes) : write_file(file, bytes);
      });
    });
  }

  void finish(const FinishedRun& /*run*/) override {
    attempt([&] { encoders_.finish(); });
    if (set_) set_->commit();
  }

 private:
  std::filesystem::path frame_path(long frame) const {
    return std::filesystem::path(path()) / fmt::format("{:06}.png", frame);
  }

  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception&) {
      given_up_ = set_.has_value();  // The earlier set stays, so the rest of this one is of no use.
      set_.reset();
      throw;
    }
  }

  std::optional<NewFileSet> set_;  ///< If there are earlier frames. Otherwise each appears as it is made.
  bool given_up_ = false;
  Encoders encoders_;  ///< After the set, so that they end first.
};

}  // namespace

std::unique_ptr<Sink> frames_sink(const std::string& folder) { return std::make_unique<FramesSink>(folder); }

}  // namespace orrery::app
