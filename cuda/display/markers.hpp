// Projects the targets' outlines and axes, and the frame's matches, into lines for the window.
#pragma once

#include "display/display_views.hpp"
#include "targets/fiducial/marker_memory.hpp"

namespace orrery {

/// One team.
struct WriteMarkers {
  static constexpr int kThreads = 256;
  static constexpr int kPieces = 12;  // Of a straight line, which the lens may bend.
  static constexpr int kLines = 4 + 3;

  DisplayViews views;
  const bool* show_matches;
  layout::SharedFrame* shared;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    int count = 0;
    if (*show_matches && views.state->pose.state == TrackingState::kWorld) {
      count = add(team, count, kMaxTracks, [&](int i) { return track_dot(views.tracks[i]); });
    } else if (*show_matches && views.rotation != nullptr && views.rotation->chosen >= 0) {
      count = add(team, count, *views.rotation_fits.tables[views.rotation->chosen].count,
                  [&](int i) { return rotation_dot(i); });
    }
    for (int index = 0; index < views.targets.count; ++index) {
      if (!views.state->targets[index].seen) continue;
      const Rigid camera_from_target = views.state->reported_target(index).camera_from_picture();
      if (*show_matches)
        count = add(team, count, views.targets.alignments[index].grid.count(),
                    [&](int i) { return patch_dot(views.targets.patches[index][i]); });
      count = add(team, count, kLines * kPieces, [&](int i) {
        return line_piece(views.targets.models[index], camera_from_target, i / kPieces, i % kPieces);
      });
    }
    if (const MarkerMemory* markers = views.targets.markers) {
      const int room = layout::kMaxSegments - count;
      const int sides = team.scan(
          4 * kMaxMarkers, [&](int i) { return markers[i / 4].seen ? 1 : 0; },
          [&](int i, int rank) {
            const Vec2 a = markers[i / 4].result.corners[i % 4];
            const Vec2 b = markers[i / 4].result.corners[(i + 1) % 4];
            if (rank < room) shared->segments[count + rank] = {{a.x, a.y}, {b.x, b.y}, outline_colour(), 2};
          });
      count += lesser(sides, room);
    }
    team.once([&] { shared->draw_segments = {static_cast<layout::uint>(count * layout::kVerticesPerQuad), 1, 0, 0}; });
  }

  /// Appends `segment(i)` for as many of `wanted` as fit, and returns the new count.
  template <class Team, class Make>
  ORRERY_TEAM int add(Team& team, int count, int wanted, Make segment) const {
    const int added = lesser(wanted, layout::kMaxSegments - count);
    team.for_each(added, [&](int i) { shared->segments[count + i] = segment(i); });
    return count + added;
  }

  ORRERY_HD static Rgba outline_colour() { return pack_rgba(255, 214, 90); }

  ORRERY_HD static layout::Segment match_dot(Vec2 pixel, bool agrees, Rgba colour) {
    return {{pixel.x, pixel.y}, {pixel.x, pixel.y}, agrees ? colour : pack_rgba(255, 80, 70), 4};
  }

  ORRERY_HD layout::Segment rotation_dot(int i) const {
    const MatchTable& table = views.rotation_fits.tables[views.rotation->chosen];
    const Vec2 expected = project_anyway(views.state->camera(),
                                         views.rotation_fits.fits[views.rotation->chosen].model.turn(table.point(i)));
    return match_dot(table.pixels[i], norm(expected - table.pixels[i]) < views.rotation_fits.max_error_px(),
                     pack_rgba(70, 200, 255));
  }

  ORRERY_HD static layout::Segment track_dot(const Track& track) {
    if (!track.found) return {};
    return match_dot(track.pixel, track.agrees(),
                     track.point.known ? pack_rgba(255, 170, 60) : pack_rgba(70, 200, 255));
  }

  ORRERY_HD layout::Segment patch_dot(const Patch& patch) const {
    return patch.tried
               ? match_dot(views.state->camera().to_pixel(patch.expected), patch.agrees, pack_rgba(90, 255, 120))
               : layout::Segment{};
  }

  /// Lines 0 to 3 are the outline. The rest are the axes x, y and -z, which points out of the target.
  ORRERY_HD layout::Segment line_piece(const TargetModel& target, const Rigid& camera_from_target, int line,
                                       int piece) const {
    const float length = 0.5F * lesser(target.half_size().x, target.half_size().y);
    const int axis = line - 4;
    const Vec3 from = axis < 0 ? target.corner(line) : Vec3{};
    const Vec3 to = axis < 0 ? target.corner(line + 1) : (axis == 2 ? -length : length) * Mat3::identity().row(axis);
    const auto end = [&](int step) {
      return project(views.state->camera(),
                     camera_from_target * (from + (static_cast<float>(step) / kPieces) * (to - from)));
    };
    const std::optional<Vec2> a = end(piece);
    const std::optional<Vec2> b = end(piece + 1);
    if (!a || !b) return {};
    const Rgba colour = axis < 0 ? outline_colour() : pack_rgba(70, 70, 70) | 0xFFU << (8 * axis);
    return {{a->x, a->y}, {b->x, b->y}, colour, 2};
  }
};

}  // namespace orrery
