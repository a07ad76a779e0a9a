#include "outputs/exports.hpp"
#include "outputs/image_sequence.hpp"
#include "outputs/sinks.hpp"

namespace orrery::app {
namespace {

class FramesSink final : public Sink {
 public:
  explicit FramesSink(const std::string& folder) : Sink(folder), images_(folder, frame_files_in(folder)) {}

  bool wants_view() const override { return !images_.given_up(); }

  void add(const TrackedFrame& frame) override {
    if (!wants_view()) return;
    images_.add(frame.time.number,
                [picture = frame.view()] { return encode_image(picture->view(), ImageType::kPng, Alpha::kDrop); });
  }

  void finish(const FinishedRun& /*run*/) override { images_.finish(); }

 private:
  ImageSequence images_;
};

}  // namespace

std::unique_ptr<Sink> frames_sink(const std::string& folder) { return std::make_unique<FramesSink>(folder); }

}  // namespace orrery::app
