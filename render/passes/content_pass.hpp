// Draws the models, with depth, into a transparent layer, as an ideal pinhole would see them, and their shadows.
#pragma once

#include "gpu/slot_ring.hpp"
#include "passes/model_drawer.hpp"

namespace orrery::render {

struct ContentLayer {
  Image samples;  ///< Multisampled, with premultiplied alpha.
  Image shadows;  ///< A square for each target, side by side: the share of the video's level that is left.
  Image heights;  ///< Likewise: of the highest part that each ray of the lamp meets.
  Buffer bounds;  ///< A `layout::ContentBounds`, and a mark for each tile.
};

/// Clearing and resolving a whole multisampled frame costs far more than drawing a model, both on the CPU and on cards
/// built for compute. So only the part that the models may cover is read; the host does not know the pose, so a shader
/// finds that part. And only the tiles in which something was read are cleared, so each layer must be composed.
class ContentPass {
 public:
  ContentPass(const Context& context, Size view, Size layer, std::vector<Content> contents);

  /// As many as before. No drawing may be under way.
  void set_contents(std::vector<Content> contents);

  std::size_t count() const { return contents_.size(); }

  /// Returns the layer, ready to be read. It is `bent` unless it has the frame's own pixels.
  const ContentLayer& record(const Commands& commands, const Slot& slot, const Drawing& drawing, bool bent);
  /// The models as they were last recorded, within a rendering of the window that has depth.
  void record_from_outside(const Commands& commands, const Slot& slot, vk::Format format, glm::vec2 scale);
  /// Between the composing of one layer and the recording of the next.
  void clear(const Commands& commands);

 private:
  /// What the host knows of them in any drawing.
  layout::ContentBounds known_bounds() const;
  void tell_bounds(const Commands& commands, bool shadows) const;
  void find_bounds(const Commands& commands, const Buffer& frame) const;
  void take_light(const Commands& commands, const Buffer& frame) const;
  void begin_layer(const Commands& commands);
  void cast_shadows(const Commands& commands, const Surroundings& surroundings);
  void draw_layer(const Commands& commands, const Surroundings& surroundings);

  /// What `record` draws is skipped on the device if no content is in view.
  void if_in_view(const Commands& commands, const std::function<void()>& record) const;

  bool pyramid_ = false, bent_ = false, can_skip_;
  Size view_, tiles_;
  std::uint32_t drawing_ = 0;
  Program bound_, clear_, soften_across_, soften_down_, take_light_;
  ContentLayer layer_;
  Image depth_, light_, sharp_shadows_, streaked_shadows_;
  std::vector<vk::raii::ImageView> light_levels_;
  ModelDrawer models_;
  std::vector<Content> contents_;
};

}  // namespace orrery::render
