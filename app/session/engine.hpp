// The tracker and the renderer, joined: it hands shared memory from one to the other, and runs a frame through both.
#pragma once

#include <map>

#include "media/image_file.hpp"
#include "media/video_player.hpp"
#include "orrery/tracker.hpp"
#include "renderer.hpp"
#include "session/inputs.hpp"

namespace orrery::app {

/// The live panorama's view is drawn at its size in the window, up to this.
constexpr render::Size kLargestPanoramaView{2048, 1280};

inline PictureView to_view(const render::Pixels& pixels) {
  return {pixels.size.width, pixels.size.height, pixels.rgba};
}

/// One frame of a solution, which then places the content in the tracker's stead.
struct SolvedFrameRef {
  const Solution* solution = nullptr;
  std::size_t index = 0;
};

class Engine {
 public:
  /// Without `drawing`, Vulkan is not touched. Its frame size and lens margin are filled in here. With an
  /// engine that came `before`, it draws on that one's device and to its window.
  Engine(const RunOptions& options, const Plan& plan, std::optional<render::RendererConfig> drawing,
         const Engine* before = nullptr);

  /// `cuda` or `cpu`.
  const std::string& backend() const { return backend_; }
  /// Which devices do what, and how frames get from one to the other.
  const std::string& description() const { return description_; }

  Tracker& tracker() { return *tracker_; }
  /// From now on frames can be drawn. Only with drawing.
  void attach_display(const DisplayOptions& options, std::span<const Target> targets);
  /// Null until then.
  Display* display() const { return display_.get(); }
  /// Only with drawing.
  render::Renderer& renderer() { return *renderer_; }

  /// Starts to track `frame`, or with null to show the last one again.
  void start(const Frame* frame, const DisplaySettings& settings, SolvedFrameRef solved = {});
  /// Starts to show it, without tracking it.
  void start_untracked(const Frame& frame, const DisplaySettings& settings, SolvedFrameRef solved);
  /// Starts `drawing` that frame, if it is set, and waits for the tracking.
  TrackingResult finish(std::optional<render::Drawing> drawing);
  /// Uploads the frame, hands over to the renderer, and waits for that: the floor under the time of a drawn frame.
  /// What is drawn next must be a new frame.
  void pass_on(const Frame& frame);

 private:
  void prepare(DisplaySettings settings, SolvedFrameRef solved);
  /// Gives each content that is a video its frame for the drawing's time.
  void play_videos(render::Drawing& drawing);

  bool live_;
  std::map<std::shared_ptr<const render::Model>, VideoPlayer> players_;
  bool has_margin_ = false;
  bool fisheye_ = false, rolls_ = false;  ///< Of the last frame that was tracked.
  LayerShape layer_ = LayerShape::kFlat;
  std::string backend_, description_;
  render::Size panorama_, panorama_used_;
  render::SlotTicket ticket_;  ///< Of the frame that was started.
  std::unique_ptr<render::Renderer> renderer_;
  std::unique_ptr<Tracker> tracker_;  ///< After the renderer, so that its mappings go before the memory does.
  std::unique_ptr<Display> display_;
};

}  // namespace orrery::app
