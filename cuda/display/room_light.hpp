// The light that content stands in: a small cube panorama of the room, painted from every frame by the scene's
// rotation.
//
// The window's sphere would not do. It is stitched beside the loop, so frames would differ from run to run; it leaves
// out views with parallax, which light as well as any; and a run without a window has none.
#pragma once

#include "display/content.hpp"
#include "exec/device.hpp"

namespace orrery {

/// Linear light, times the share of it that was seen.
struct alignas(16) SeenLight {
  static constexpr bool kOnlyFloats = true;

  Vec3 light;
  float seen;

  friend ORRERY_HD SeenLight operator+(const SeenLight& a, const SeenLight& b) {
    return {a.light + b.light, a.seen + b.seen};
  }
  friend ORRERY_HD SeenLight operator*(float share, const SeenLight& a) { return {share * a.light, share * a.seen}; }

  /// As in `layout::RoomLight`.
  ORRERY_HD Rgba encoded() const {
    const auto level = [&](float value) { return round_to_int(255 * std::sqrt(clamp(value * seen, 0.0F, 1.0F))); };
    return pack_rgba(level(light.x), level(light.y), level(light.z), level(seen));
  }
};

/// One level of the cube map. Its faces lie below each other, in Vulkan's order.
struct CubeLevel {
  int level;

  ORRERY_HD constexpr int side() const { return layout::kLightSide >> level; }
  ORRERY_HD constexpr int texels() const { return 6 * side() * side(); }
  /// Of all levels' texels.
  ORRERY_HD constexpr int first() const { return (CubeLevel{0}.texels() - texels()) / 3 * 4; }

  /// To a point of the cube, whose faces are at 1. `offset` runs from 0 to 1 over the texel.
  ORRERY_HD Vec3 ray(int texel, Vec2 offset = {0.5F, 0.5F}) const {
    const int face = texel / square(side());
    const Vec2 p =
        (2 / static_cast<float>(side())) * (to_vec2(texel % side(), texel / side() % side()) + offset) - Vec2{1, 1};
    const float sign = face % 2 == 0 ? 1 : -1;
    if (face < 2) return {sign, -p.y, -sign * p.x};
    return face < 4 ? Vec3{p.x, sign, sign * p.y} : Vec3{sign * p.x, -p.y, sign};
  }
};

static_assert(CubeLevel{layout::kLightLevels}.first() == layout::kLightTexels);

/// The levels before this one are plain means. It and the last are blurred from this one's plain means.
constexpr int kRoughLevel = 3;

/// A texel of that level.
struct RoughLight {
  SeenLight mean;
  Vec3 direction;
  float share;  ///< Of the sphere.

  ORRERY_HD static RoughLight of(int texel, const SeenLight& mean) {
    const CubeLevel cube{kRoughLevel};
    const float inverse_depth = 1 / norm(cube.ray(texel));
    return {mean, inverse_depth * cube.ray(texel),
            inverse_depth * square(inverse_depth / static_cast<float>(cube.side())) / kPi};
  }
};

struct PaintRoomLight {
  static constexpr int kThreads = 128;
  static constexpr int kTeams = CubeLevel{0}.texels() / kThreads;
  static constexpr int kTaps = 3;  // Each way.
  static constexpr float kFading = 0.25F;
  static constexpr float kFeather = 0.1F;  // Of the frame's shorter side.

  const ContentFrame* placed;
  ColourImage frame;
  SeenLight* sharp;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    with_simplest_model(placed->lens().camera, [&](const auto camera) { paint(team, camera); });
  }

  template <class Team, class Model>
  ORRERY_TEAM void paint(Team& team, const Model& camera) const {
    const Mat3 camera_from_room = transpose(placed->room_from_camera);
    team.for_each(kThreads, [&](int i) {
      const int texel = team.index() * kThreads + i;
      const auto pixel = [&](Vec2 offset) {
        return project_or(camera, camera_from_room * CubeLevel{0}.ray(texel, offset), -1);
      };
      const Vec2 inside = frame.distance_inside(pixel({0.5F, 0.5F}));
      const float depth =
          lesser(inside.x, inside.y) / (kFeather * static_cast<float>(lesser(frame.width, frame.height)));
      if (!(depth > 0)) return;
      Vec3 light{};
      for (int tap = 0; tap < square(kTaps); ++tap) {
        const Rgba colour =
            sample(frame, pixel((1.0F / kTaps) * (to_vec2(tap % kTaps, tap / kTaps) + Vec2{0.5F, 0.5F})));
        const auto part = [&](int k) { return square(static_cast<float>(channel(colour, k)) / (255 * kTaps)); };
        light = light + Vec3{part(0), part(1), part(2)};
      }
      const SeenLight old = sharp[texel];
      const float seen = greater(old.seen, lesser(depth, 1.0F));
      const float kept = (1 - kFading * lesser(depth, 1.0F)) * old.seen;
      sharp[texel] = {(seen - kept) * light + (kept / greater(old.seen, 1e-6F)) * old.light, seen};
    });
  }
};

struct WriteSharpLight {
  static constexpr int kThreads = 128;
  static constexpr int kTeams = CubeLevel{kRoughLevel + 1}.first() / kThreads;
  static_assert(CubeLevel{kRoughLevel + 1}.first() % kThreads == 0);

  const SeenLight* sharp;
  RoughLight* rough;
  layout::RoomLight* shared;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    CubeLevel own{0};
    while (team.index() * kThreads >= CubeLevel{own.level + 1}.first()) ++own.level;
    const int block = 1 << own.level;
    team.for_each(kThreads, [&](int i) {
      const int texel = team.index() * kThreads + i - own.first();
      const int corner = block * (texel / own.side() * layout::kLightSide + texel % own.side());
      SeenLight total{};
      for (int y = 0; y < block; ++y) {
        // A constant bound lets all of a row's loads be under way at once.
        for (int x = 0; x < 1 << kRoughLevel; ++x) {
          if (x < block) total = total + sharp[corner + y * layout::kLightSide + x];
        }
      }
      const SeenLight mean = (1 / static_cast<float>(square(block))) * total;
      if (own.level == kRoughLevel) {
        rough[texel] = RoughLight::of(texel, mean);
      } else {
        shared->texels[own.first() + texel] = mean.encoded();
      }
    });
  }
};

/// A team for each texel of the last two levels, then one for each content's lamp, and one for the illuminant.
struct WriteRoughLight {
  static constexpr int kThreads = 128;
  static constexpr int kBlurred = layout::kLightTexels - CubeLevel{kRoughLevel}.first();
  static constexpr int kTeams = kBlurred + kMaxContents + 1;

  const ContentFrame* placed;
  const RoughLight* rough;
  layout::SharedFrame* shared;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    if (team.index() < kBlurred) return blur(team);
    if (team.index() + 1 < team.count()) return place_lamp(team, team.index() - kBlurred);
    write_illuminant(team);
  }

  ORRERY_HD static float brightness(Vec3 light) { return dot(light, Vec3{0.21F, 0.72F, 0.07F}); }

  /// The sum of `part(direction, light)` over the sphere, weighted by the share of it that each texel has.
  template <class Team, class Part>
  ORRERY_TEAM SeenLight integrate(Team& team, Part part) const {
    return sum<SeenLight>(team, CubeLevel{kRoughLevel}.texels(), [&](int i, SeenLight& total) {
      if (rough[i].mean.seen > 0) total = total + rough[i].share * part(rough[i].direction, rough[i].mean);
    });
  }

  /// With a cosine, or before the last level with its 16th power.
  template <class Team>
  ORRERY_TEAM void blur(Team& team) const {
    const int index = CubeLevel{kRoughLevel}.first() + team.index();
    const bool matt = index >= CubeLevel{kRoughLevel + 1}.first();
    const CubeLevel own{matt ? kRoughLevel + 1 : kRoughLevel};
    const Vec3 axis = normalized(own.ray(index - own.first()));
    const SeenLight mean = integrate(team, [&](Vec3 direction, const SeenLight& light) {
      const float cosine = greater(dot(axis, direction), 0.0F);
      return (matt ? 4 * cosine : 34 * square(square(square(square(cosine))))) * light;
    });
    team.once([&] { shared->light.texels[index] = mean.encoded(); });
  }

  /// High over the target, and drawn to what is bright above its plane, such as a window.
  template <class Team>
  ORRERY_TEAM void place_lamp(Team& team, int target) const {
    constexpr float kPull = 60;          // A sixtieth of the sphere that is white counts as much as the guess.
    constexpr float kMostSlant = 0.75F;  // A tangent. Long shadows would leave a poster.
    const ContentPose& pose = placed->contents[target];
    if (!pose.shown) return;
    const Mat3 target_from_room = transpose(placed->room_from_camera * pose.camera_from_target.rotation);
    const Vec3 pull = integrate(team, [&](Vec3 direction, const SeenLight& light) {
                        const Vec3 own = target_from_room * direction;
                        const float glare = square(square(brightness(light.light)));
                        return SeenLight{(glare * clamp(-5 * own.z, 0.0F, 1.0F)) * own, 0};
                      }).light;
    const Vec3 lamp = Vec3{-0.5F, 0.2F, -0.84F} + kPull * pull;
    const Vec3 raised = normalized(Vec3{lamp.x, lamp.y, lesser(lamp.z, -norm(Vec2{lamp.x, lamp.y}) / kMostSlant)});
    team.once([&] { shared->light.to_lamp[target] = {raised.x, raised.y, raised.z, 0}; });
  }

  /// Things are coloured more often than their light is, and dark more often than unlit. So the room's mean moves the
  /// illuminant only a part of the way from white.
  template <class Team>
  ORRERY_TEAM void write_illuminant(Team& team) const {
    constexpr float kUsualBrightness = 0.2F;
    constexpr float kTint = 0.25F;
    const SeenLight total = integrate(team, [](Vec3 /*direction*/, const SeenLight& light) { return light; });
    const Vec3 white{1, 1, 1};
    const Vec3 mean = (1 / greater(total.seen, 1e-9F)) * total.light + 1e-3F * white;
    const Vec3 tint = (1 - kTint) * white + (kTint / brightness(mean)) * mean;
    const float level = clamp(std::sqrt(brightness(mean) / kUsualBrightness), 0.15F, 1.0F);
    const Vec3 illuminant = (level / greater(greater(greater(tint.x, tint.y), tint.z) / 1.1F, 1.0F)) * tint;
    team.once([&] {
      shared->light.illuminant = {illuminant.x, illuminant.y, illuminant.z, 0};
      shared->light.room_from_camera = to_columns({placed->room_from_camera, {}});
    });
  }
};

class RoomLight {
 public:
  explicit RoomLight(Arena& arena)
      : sharp_(arena.make<SeenLight>(CubeLevel{0}.texels())),
        rough_(arena.make<RoughLight>(CubeLevel{kRoughLevel}.texels())) {}

  void clear(Device& device) const { device.clear(sharp_, sizeof(SeenLight) * CubeLevel{0}.texels()); }

  void enqueue_paint(Device& device, const ContentFrame* placed, const ColourImage& frame) const {
    device.launch(PaintRoomLight::kTeams, PaintRoomLight{placed, frame, sharp_});
  }

  void enqueue_write(Device& device, const ContentFrame* placed, layout::SharedFrame* shared) const {
    device.launch(WriteSharpLight::kTeams, WriteSharpLight{sharp_, rough_, &shared->light});
    device.launch(WriteRoughLight::kTeams, WriteRoughLight{placed, rough_, shared});
  }

 private:
  SeenLight* sharp_;
  RoughLight* rough_;
};

}  // namespace orrery
