// Where a target's picture is thought to lie in the frame while it is being aligned, and how it is blurred there.
#pragma once

#include "camera/focal_scale.hpp"
#include "targets/planar/target_model.hpp"
#include "targets/planar/target_options.hpp"
#include "targets/planar/target_shape.hpp"
#include "warp/projection.hpp"

namespace orrery {

constexpr int kPatchSide = 16;
constexpr int kPatchArea = kPatchSide * kPatchSide;
constexpr int kMaxPatches = 1024;

/// In pixels of the full frame.
struct Blur {
  float softness2;  ///< The variance that the lens adds in every direction.
  Vec2 streak;      ///< The way that the target's centre went during the exposure.
  Vec2 centre;
  Mat2 d_streak_d_pixel;  ///< As when the camera rolls.

  ORRERY_HD Vec2 streak_at(Vec2 pixel) const { return streak + d_streak_d_pixel * (pixel - centre); }

  /// Adds second moments (xx, xy, yy). A streak of length l has l^2 / 12 along itself.
  ORRERY_HD void add(Vec3 moments) {
    const Vec3 m = moments + Vec3{softness2, 0, softness2} +
                   (1.0F / 12) * Vec3{square(streak.x), streak.x * streak.y, square(streak.y)};
    const float least = least_eigenvalue(m.x, m.y, m.z);
    const float most = m.x + m.z - least;
    softness2 = greater(least, 0.0F);
    // No blur is negative, so that comes off the streak. Edges in only two directions fix the sum of the moments and
    // little else: dropping it would let their noise lengthen the streak in every pass.
    const float stretch = 12 * greater(most - std::abs(least), 0.0F) / (most - least + 1e-9F);
    const Vec2 longest{std::sqrt(stretch * greater(m.x - least, 0.0F)),
                       std::copysign(std::sqrt(stretch * greater(m.z - least, 0.0F)), m.y)};
    streak = (dot(longest, streak) < 0 ? -1.0F : 1.0F) * longest;
  }
};

/// Patches side by side, in one level of the frame's pyramid.
struct PatchGrid {
  int level, left, top, columns, rows;

  ORRERY_HD int count() const { return columns * rows; }

  /// Of the patch at a pixel of the full frame, or -1.
  ORRERY_HD int index_at(Vec2 pixel) const {
    const Vec2 place = rescale_pixel(pixel, 1 / Pyramid::scale(level)) - to_vec2(left, top);
    const int column = floor_to_int((place.x + 0.5F) / kPatchSide);
    const int row = floor_to_int((place.y + 0.5F) / kPatchSide);
    return column >= 0 && column < columns && row >= 0 && row < rows ? row * columns + column : -1;
  }

  /// `box` is in pixels of the full frame.
  ORRERY_HD static PatchGrid covering(const Extent& box, int level) {
    const Vec2 low = rescale_pixel(box.low, 1 / Pyramid::scale(level));
    const Vec2 high = rescale_pixel(box.high, 1 / Pyramid::scale(level));
    const int columns = round_to_int((high.x - low.x) / kPatchSide + 0.2F);
    const int rows = round_to_int((high.y - low.y) / kPatchSide + 0.2F);
    const Vec2 first = 0.5F * (low + high - to_vec2(columns * kPatchSide - 1, rows * kPatchSide - 1));
    return {level, round_to_int(first.x), round_to_int(first.y), columns, rows};
  }
};

ORRERY_HD Mat3 homography_of(const Rigid& camera_from_target, const TargetShape& shape) {
  const Mat3 r = camera_from_target.rotation * shape.matrix();
  return transpose(Mat3{r.column(0), r.column(1), camera_from_target.translation});
}

/// The reverse, roughly.
ORRERY_HD Rigid pose_of_homography(const Mat3& ray_from_target) {
  const Mat3 columns = transpose(ray_from_target);
  const float scale = 1 / std::sqrt(norm(columns.x) * norm(columns.y));
  const Vec3 x = scale * columns.x;
  const Vec3 y = scale * columns.y;
  return {orthonormalized(transpose(Mat3{x, y, cross(x, y)})), scale * columns.z};
}

struct Alignment {
  enum class Stage { kIdle, kSearching, kAligning, kSettled };

  Stage stage;
  Rigid predicted;  ///< The `camera_from_target` that it started from, if the target is being followed.
  /// A homography from (x, y, 1), and not a pose, so that the patches lie right even if the calibration is a little
  /// wrong.
  Mat3 ray_from_target;
  Blur blur;
  PatchGrid grid;
  int finest_level;     ///< Finer ones were tried, and showed only noise.
  bool convincing;      ///< Most patches agreed at a coarser level.
  float searched_px;    ///< How far the search moved it.
  int tried, agreeing;  ///< Patches of the last pass.
  float noise2;         ///< Their squared errors, over what they state.
  float present;        ///< The share of the picture's contrast in view that the frame shows too.

  ORRERY_HD static Alignment from(const Mat3& ray_from_target, Stage stage) {
    return {stage, {}, ray_from_target, {}, {}, 0, false, 0, 0, 0, 1, 0};
  }

  /// For a focal length that is `ratio` times as long.
  ORRERY_HD void refocus(float ratio) {
    predicted = refocused(predicted, ratio);
    ray_from_target.z = ratio * ray_from_target.z;
  }

  /// A rough `camera_from_target`, to start a fit from.
  ORRERY_HD Rigid start(bool followed) const { return followed ? predicted : pose_of_homography(ray_from_target); }
};

/// How a target shows in the frame.
struct TargetInFrame {
  Extent box;  ///< Of the part that is in view.
  float size;  ///< The square root of its whole area, in pixels. Zero if it faces away.

  template <class Team>
  ORRERY_TEAM static TargetInFrame of(Team& team, const TargetModel& target, const Camera& camera,
                                      const Mat3& ray_from_target) {
    constexpr int kPerEdge = 8;
    const auto outline = [&](int i) {
      const Vec3 from = target.corner(i / kPerEdge);
      const Vec3 point =
          from + (static_cast<float>(i % kPerEdge) / kPerEdge) * (target.corner(i / kPerEdge + 1) - from);
      return project_anyway(camera, ray_from_target * Vec3{point.x, point.y, 1});
    };
    const Vec2 last = to_vec2(camera.width - 1, camera.height - 1);
    const Extent box = team.reduce(
        4 * kPerEdge, Extent::nothing(),
        [&](int i, Extent& all) {
          const Vec2 pixel = outline(i);
          const Vec2 inside{clamp(pixel.x, 0.0F, last.x), clamp(pixel.y, 0.0F, last.y)};
          all = all | Extent{inside, inside};
        },
        Extent::Unite{});
    const auto area = sum<float>(team, 4 * kPerEdge, [&](int i, float& total) {
      total += 0.5F * determinant(Mat2{outline(i), outline(i + 1)});
    });
    return {box, area > 0 && determinant(ray_from_target) > 0 ? std::sqrt(area) : 0};
  }

  /// The level at which to start: little is left of the picture, and a large error is a few pixels.
  ORRERY_HD int coarsest_level(const TargetModel& target, const Pyramid& frame) const {
    const Vec2 extent = box.high - box.low;
    return frame.level_for(lesser(size / target.least_size, std::sqrt(extent.x * extent.y) / kLeastTargetSize));
  }

  /// The finest level at which the picture has detail and the blur can be drawn.
  ORRERY_HD int finest_level(const TargetModel& target, const Pyramid& frame, const Blur& blur) const {
    constexpr float kLongestStreak = 20;
    constexpr float kSoftest = 1.3F;
    const float zoom = target.detail_px * size / std::sqrt(static_cast<float>(target.texture.levels[0].size()));
    const Vec2 extent = box.high - box.low;
    const float blurred = 2 * greater(norm(blur.streak) / kLongestStreak, std::sqrt(blur.softness2) / kSoftest);
    return frame.level_for(lesser(greater(zoom, blurred), std::sqrt(extent.x * extent.y) / kLeastTargetSize));
  }

  /// At `level`, or the first coarser one whose patches there is room for.
  ORRERY_HD PatchGrid grid(const Pyramid& frame, int level) const {
    while (level + 1 < frame.count && PatchGrid::covering(box, level).count() > kMaxPatches) ++level;
    PatchGrid grid = PatchGrid::covering(box, level);
    grid.rows = size > 0 ? lesser(grid.rows, kMaxPatches / greater(grid.columns, 1)) : 0;
    return grid;
  }
};

/// What one patch of the frame says. Places are in the plane z = 1, so the lens is already taken out.
struct Patch {
  bool tried;         ///< The picture has detail here.
  bool agrees;        ///< It looks like the picture, and lies where the others say.
  float contrast;     ///< Of the picture, in grey levels.
  float correlation;  ///< With the picture as it was drawn.
  float likeness;     ///< The same, had it been drawn at the shift that was measured.
  float weight;       ///< Zero if it could not be placed.
  Vec2 point;         ///< In the target.
  Vec2 expected, shift;
  Mat2 whiten;       ///< Takes an error to standard deviations. An edge says nothing along itself.
  float pixel_size;  ///< Of its level.
  /// Of the blur that the drawing lacks, as second moments (xx, xy, yy) in its level's pixels.
  Mat3 blur_information;
  Vec3 blur_pull;

  /// For a focal length that is `ratio` times as long.
  ORRERY_HD void refocus(float ratio) {
    expected = (1 / ratio) * expected;
    shift = (1 / ratio) * shift;
    whiten = {ratio * whiten.x, ratio * whiten.y};
    pixel_size /= ratio;
  }

  /// In its level's pixels, as far as the patch can tell.
  ORRERY_HD float distance(Vec2 error) const {
    return std::sqrt(squared_norm(whiten * error) / (squared_norm(whiten.x) + squared_norm(whiten.y))) / pixel_size;
  }
};

using Patches = std::array<Patch, kMaxPatches>;

/// The device memory that the kernels of the alignment share. Arrays have an entry for each target.
struct AlignmentViews {
  // Read.
  TargetOptions options;
  Pyramid frame;
  const Camera* camera;
  const TargetModel* targets;
  // Written.
  Alignment* alignments;
  Patches* patches;
};

}  // namespace orrery
