// All drawing, as the program sees it. Everything is drawn offscreen; a window only shows the result.
#pragma once

#include <memory>

#include "device_options.hpp"
#include "model/model.hpp"
#include "slots.hpp"

struct ImDrawData;

namespace orrery::render {

/// What stands on one target.
struct Content {
  std::shared_ptr<const Model> model;  ///< May be null.
  glm::mat4 target_from_model{1};
  int animation = 0;  ///< As for `pose_model`.
  bool hidden = false;
  glm::vec3 eye_in_target{0, 0, -10};  ///< Roughly: it only orders the blended parts.
  /// If set, it replaces a picture's texture, and has that one's size. Contents with one model have one frame.
  std::shared_ptr<const Texture> frame;
};

struct RendererConfig {
  DeviceOptions device;
  Size frame;
  /// Only if the lens may distort: how much larger than the frame the content layer is.
  std::optional<float> lens_margin;
  Size panorama;                  ///< The largest live view. Empty if no window is drawn.
  std::vector<Content> contents;  ///< For each target, and at least one.
};

/// In pixels of the window.
struct WindowDrawing {
  Size size;
  Rect stage;                  ///< It is darker than the rest, and holds the views,
  Rect view, panorama, trail;  ///< each of which may be empty.
  float scale = 1;             ///< Of lines and dots.
  bool markers = true, mirrored = false;
  bool depth = false;                           ///< The view shows the real depth.
  const ImDrawData* panels = nullptr;           ///< Optional. From the current ImGui context, which must stay the same.
  int font_revision = 0;                        ///< Changes with that context's font.
  std::shared_ptr<const PanelPicture> picture;  ///< What the panels' images show, whatever texture they name.
  bool read_back = false;
};

struct Drawing {
  /// A slot that was just written. Without one, the AR view stays as it is.
  std::optional<SlotTicket> frame;
  Size panorama_used;  ///< The top left part of its panorama that was written.
  double seconds = 0;  ///< For the models' animations.
  bool shadows = true;
  bool bent = false;              ///< Content is looked up through the lens's grid. It always is with a `lens_margin`,
  bool pyramid = false;           ///< which this needs. Both are as the slot was written.
  std::vector<Content> contents;  ///< If not empty, as for `set_contents`.
  bool read_view = false;
  std::optional<WindowDrawing> window;
};

/// RGBA8, valid until the next `draw`.
struct Pixels {
  Size size;
  const std::uint32_t* rgba = nullptr;
};

constexpr std::array kPassNames{"content", "compose", "window"};
using PassTimes = std::array<float, kPassNames.size()>;

class Renderer {
 public:
  /// With a `sibling`, it takes that one's device and window, and not `config.device`. Only one of them may draw.
  explicit Renderer(const RendererConfig& config, const Renderer* sibling = nullptr);
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  ~Renderer();

  std::string device_name() const;
  /// Empty without a window.
  std::string swapchain_format() const;
  /// Whether the slots are exported. If so, `draw` may come as soon as the writing is queued; if not, it must be done.
  bool shares_memory() const;
  RingDescription describe_slots() const;
  SlotTicket claim_slot();

  /// At least one. If it throws, the old ones stay.
  void set_contents(std::vector<Content> contents);

  /// Waits for the last drawing, and submits this one.
  void draw(const Drawing& drawing);
  /// As `draw`, but it only takes the slot.
  void pass_on(const SlotTicket& frame);
  void wait() const;

  /// Milliseconds on the device, of the last finished drawing that had a new frame.
  PassTimes pass_times() const;

  /// These wait for the last drawing, which must have asked for them.
  Pixels view_pixels() const;
  Pixels window_pixels() const;

 private:
  struct Parts;

  void record_and_submit(const Drawing& drawing);

  std::unique_ptr<Parts> parts_;
};

}  // namespace orrery::render
