#include "cli/report.hpp"
#include "formats/depth_file.hpp"
#include "outputs/image_sequence.hpp"
#include "outputs/sinks.hpp"

namespace orrery::app {
namespace {

class DepthSink final : public Sink {
 public:
  explicit DepthSink(const std::string& folder)
      : Sink(folder), replaces_(!depth_files_in(folder).empty()), images_(folder, depth_files_in(folder)) {}

  bool wants_depth() const override { return !images_.given_up(); }

  void add(const TrackedFrame& frame) override {
    if (!wants_depth()) return;
    const auto depth = std::make_shared<const FrameDepth>(frame.depth());
    if (!scale_) scale_ = choose_depth_scale(depth->map);
    metric_ = metric_ && (depth->metric || std::ranges::all_of(depth->map.depths, std::logical_not()));
    images_.add(frame.time.number, [depth, scale = scale_.value_or(1)] { return encode_depth(depth->map, scale); });
  }

  void finish(const FinishedRun& /*run*/) override {
    const std::string cause = "no frame has any depth, which needs a camera that moves or a target";
    if (!scale_ && replaces_) throw FileError(path(), cause + ", so the earlier files are kept");
    if (!scale_) warn(path() + ": " + cause);
    images_.add(depth_scale_in(path()), [this] { return format_depth_scale(scale_.value_or(1), scale_ && metric_); });
    images_.finish();
  }

 private:
  bool replaces_;
  std::optional<double> scale_;  ///< By the first frame that has any depth.
  bool metric_ = true;
  ImageSequence images_;
};

}  // namespace

std::unique_ptr<Sink> depth_sink(const std::string& folder) { return std::make_unique<DepthSink>(folder); }

}  // namespace orrery::app
