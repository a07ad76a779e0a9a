// Places a marker in the frame: roughly by its cells' brightness, and then exactly by the edges between them.
#pragma once

#include "optim/least_squares.hpp"
#include "targets/fiducial/marker_code.hpp"
#include "targets/planar/alignment.hpp"

namespace orrery {

constexpr int kMaxMarkerEdges = 256;

/// Points of the plane z = 1, clockwise from a marker's top left.
using Quad = std::array<Vec2, 4>;

/// A marker as it is thought to lie. Its own coordinates run from -1 to 1 over its black square.
struct MarkerInFrame {
  Mat3 ray_from_marker;

  /// Heckbert's closed form (1989).
  ORRERY_HD static MarkerInFrame through(const Quad& q) {
    const Vec2 across = q[1] - q[2];
    const Vec2 down = q[3] - q[2];
    const Vec2 lean = inverse(Mat2{{across.x, down.x}, {across.y, down.y}}) * (q[0] - q[1] + q[2] - q[3]);
    const Vec3 x = (1 + lean.x) * to_ray(q[1]) - to_ray(q[0]);
    const Vec3 y = (1 + lean.y) * to_ray(q[3]) - to_ray(q[0]);
    return {transpose(Mat3{0.5F * x, 0.5F * y, to_ray(q[0]) + 0.5F * (x + y)})};
  }

  ORRERY_HD Vec2 in_plane(Vec2 point) const { return to_plane(ray_from_marker * to_ray(point)); }

  ORRERY_HD Mat2 d_plane_d_marker(Vec2 point) const {
    const Vec3 ray = ray_from_marker * to_ray(point);
    const Vec3 x = (1 / ray.z) * (ray_from_marker.x - (ray.x / ray.z) * ray_from_marker.z);
    const Vec3 y = (1 / ray.z) * (ray_from_marker.y - (ray.y / ray.z) * ray_from_marker.z);
    return {{x.x, x.y}, {y.x, y.y}};
  }

  ORRERY_HD Quad corners() const {
    return {in_plane({-1, -1}), in_plane({1, -1}), in_plane({1, 1}), in_plane({-1, 1})};
  }

  /// All of it is before the camera, and it shows its front.
  ORRERY_HD bool faces() const {
    const Vec3& z = ray_from_marker.z;
    return z.z > std::abs(z.x) + std::abs(z.y) && determinant(ray_from_marker) > 0;
  }
};

/// A place on the line between a black cell and a white one.
struct MarkerEdge {
  Vec2 point;
  Vec2 to_white;   ///< A unit axis of the marker.
  float offset;    ///< Of the frame's edge along that, in the marker's units.
  float px;        ///< Across the edge, in one such unit.
  float contrast;  ///< Within the reach, in grey levels.
  float weight;
};

struct MarkerScratch {
  static constexpr int kMostCells = (MarkerCode::kMostSide + 2) * (MarkerCode::kMostSide + 2);

  std::array<Vec2, kMostCells> cells;  ///< Their pixels, with those of the paper about them.
  std::array<MarkerEdge, kMaxMarkerEdges> edges;
};

/// What a marker's edges say.
struct MarkerFit {
  bool found;
  MarkerInFrame place;
  int edges, agreeing;
  float bloom_px;  ///< By which white spreads into black, as it does in a bright picture.
  float noise_px;  ///< Of one edge.
};

class MarkerAligner {
 public:
  ORRERY_HD MarkerAligner(const Pyramid& frame, const Camera& camera, const MarkerCode& code, MarkerScratch& scratch)
      : frame_(frame), camera_(camera), code_(code), s_(scratch) {}

  /// From a start that may be a few cells off. It is found only if the frame then shows its code.
  template <class Team>
  ORRERY_TEAM MarkerFit align(Team& team, MarkerInFrame place) const {
    constexpr int kMostPasses = 8;
    constexpr float kLeastReach = 3;  // Pixels: more than a sharp edge spans.
    if (!place.faces() || !(cell_px(place) > 0.8F)) return {};
    place = search(team, place);
    MarkerFit fit{false, place, list_edges(team)};
    const float contrast = read_cells(team, place).contrast;
    if (!(contrast > kLeastContrast)) return {};
    // The reach shrinks for as long as it holds most of the edges' contrast, and so stays wider than their blur.
    float reach = 0.5F * norm(pixel_of(place, {-1, -1}) - pixel_of(place, {1, 1})) / static_cast<float>(code_.side);
    float most_held = 0;
    bool blurred = false;
    for (int pass = 0; pass < kMostPasses; ++pass) {
      const float held = measure_edges(team, fit, reach, contrast);
      most_held = greater(most_held, held);
      if (!blurred && held < 0.8F * most_held) {
        blurred = true;
        reach *= 2;
        continue;
      }
      const float step_px = fit_edges(team, fit, reach);
      if (!(step_px < 2 * reach) || !fit.place.faces()) return {};
      if (!blurred && reach > kLeastReach && step_px < 0.25F * reach) {
        reach = greater(0.5F * reach, kLeastReach);
      } else if (step_px < 0.02F * reach) {
        break;
      }
    }
    const Reading reading = read_cells(team, fit.place);
    fit.found = reading.contrast > kLeastContrast && reading.wrong_bits <= code_.correctable &&
                reading.wrong_border <= code_.side / 2 && 2 * fit.agreeing > fit.edges;
    return fit;
  }

  /// The last `align`'s edges, for a pose of a marker of this half side.
  template <class Team>
  ORRERY_TEAM void write_patches(Team& team, const MarkerFit& fit, float half_side, Patch* patches) const {
    team.for_each(fit.edges, [&](int i) {
      const MarkerEdge& edge = s_.edges[i];
      const Mat2 d = fit.place.d_plane_d_marker(edge.point);
      const Vec2 along = d * Vec2{-edge.to_white.y, edge.to_white.x};
      const Vec2 normal = (1 / norm(along)) * Vec2{along.y, -along.x};
      const Vec2 across = d * edge.to_white;
      const float pixel = dot(normal, across) / edge.px;
      patches[i] = {.tried = true,
                    .agrees = edge.weight > kAgreeing,
                    .weight = edge.weight,
                    .point = half_side * edge.point,
                    .expected = fit.place.in_plane(edge.point),
                    .shift = edge.offset * across,
                    .whiten = {(1 / pixel) * normal, {}},
                    .pixel_size = pixel};
    });
  }

 private:
  static constexpr float kLeastContrast = 10;  // Grey levels.
  static constexpr float kAgreeing = 0.3F;     // The weight of an edge that lies where the others say.

  struct Reading {
    float contrast;
    int wrong_bits, wrong_border;
  };

  ORRERY_HD Vec2 pixel_of(const MarkerInFrame& place, Vec2 point) const {
    return camera_.to_pixel(place.in_plane(point));
  }
  ORRERY_HD Mat2 d_pixel_d_marker(const MarkerInFrame& place, Vec2 point) const {
    return camera_.d_pixel_d_plane(place.in_plane(point)) * place.d_plane_d_marker(point);
  }
  ORRERY_HD float cell_side() const { return 2 / static_cast<float>(code_.side); }
  ORRERY_HD int cell_count() const { return square(code_.side + 2); }
  ORRERY_HD int cell_x(int i) const { return i % (code_.side + 2) - 1; }
  ORRERY_HD int cell_y(int i) const { return i / (code_.side + 2) - 1; }

  /// Across a cell's narrower way.
  ORRERY_HD float cell_px(const MarkerInFrame& place) const {
    const Mat2 d = d_pixel_d_marker(place, {});
    return cell_side() * determinant(d) / greater(norm(d * Vec2{1, 0}), norm(d * Vec2{0, 1}));
  }

  template <class Team>
  ORRERY_TEAM void place_cells(Team& team, const MarkerInFrame& place) const {
    team.for_each(cell_count(), [&](int i) {
      const auto own = [&](int cell) { return cell_side() * (static_cast<float>(cell) + 0.5F) - 1; };
      s_.cells[i] = pixel_of(place, {own(cell_x(i)), own(cell_y(i))});
    });
  }

  ORRERY_HD float grey_at(Vec2 pixel, int level) const {
    return sample(frame_.levels[level], rescale_pixel(pixel, 1 / Pyramid::scale(level)));
  }

  /// Of the placed cells with the code, once they are shifted.
  ORRERY_HD float correlation(Vec2 shift, int level) const {
    Sums<4> m{};
    for (int i = 0; i < cell_count(); ++i) {
      const float grey = grey_at(s_.cells[i] + shift, level) - 128;
      const float white = code_.is_white(cell_x(i), cell_y(i)) ? 1 : 0;
      m = m + Sums<4>{{grey, square(grey), white, white * grey}};
    }
    const auto n = static_cast<float>(cell_count());
    return (m[3] - m[0] * m[2] / n) / std::sqrt((m[1] - square(m[0]) / n + n) * (m[2] - square(m[2]) / n));
  }

  /// Shifts it to where its cells look most like the code, unless they already do.
  template <class Team>
  ORRERY_TEAM MarkerInFrame search(Team& team, const MarkerInFrame& place) const {
    constexpr int kRadius = 9;
    constexpr int kSide = 2 * kRadius + 1;
    constexpr float kInPlace = 0.9F;
    place_cells(team, place);
    const float step = greater(0.4F * cell_px(place), 1.0F);
    const int level = frame_.level_for(0.8F * cell_px(place));
    if (sum<float>(team, 1, [&](int /*i*/, float& own) { own += correlation({}, level); }) > kInPlace) return place;
    const auto shift_of = [&](int i) { return step * to_vec2(i % kSide - kRadius, i / kSide - kRadius); };
    const int best = cheapest(team, kSide * kSide, [&](int i) {
      return round_to_int(1e4F * (1 - correlation(shift_of(i), level)) + norm(shift_of(i)) / step + 1);
    });
    const Vec2 move = inverse(camera_.d_pixel_d_plane(place.in_plane({}))) * shift_of(best);
    return {Mat3{{1, 0, move.x}, {0, 1, move.y}, {0, 0, 1}} * place.ray_from_marker};
  }

  template <class Team>
  ORRERY_TEAM Reading read_cells(Team& team, const MarkerInFrame& place) const {
    place_cells(team, place);
    const int level = frame_.level_for(0.3F * cell_px(place));
    // A marker whose bits are all black has only its paper to show what white is.
    const auto m = sum<Sums<4>>(team, cell_count(), [&](int i, Sums<4>& total) {
      const float weight = code_.is_outside(cell_x(i), cell_y(i)) ? 0.02F : 1;
      const float grey = weight * grey_at(s_.cells[i], level);
      total = total + (code_.is_white(cell_x(i), cell_y(i)) ? Sums<4>{{grey, weight}} : Sums<4>{{0, 0, grey, weight}});
    });
    const float white = m[0] / m[1];
    const float black = m[2] / m[3];
    const auto wrong = sum<Vec2>(team, cell_count(), [&](int i, Vec2& total) {
      const int x = cell_x(i);
      const int y = cell_y(i);
      const bool right =
          camera_.shows(s_.cells[i]) && (2 * grey_at(s_.cells[i], level) > white + black) == code_.is_white(x, y);
      if (!right && !code_.is_outside(x, y)) total = total + (code_.is_bit(x, y) ? Vec2{1, 0} : Vec2{0, 1});
    });
    return {white - black, round_to_int(wrong.x), round_to_int(wrong.y)};
  }

  /// As many on each line between two unlike cells as there is room for. Returns their number.
  template <class Team>
  ORRERY_TEAM int list_edges(Team& team) const {
    constexpr int kMostOnLine = 4;
    const int lines = code_.side * (code_.side + 1);
    // Positive if the cell after the line is the white one. The upright lines come first.
    const auto rise = [&](int i) {
      const int along = i % lines % code_.side;
      const int across = i % lines / code_.side;
      const auto white = [&](int at) {
        return (i < lines ? code_.is_white(at, along) : code_.is_white(along, at)) ? 1 : 0;
      };
      return white(across) - white(across - 1);
    };
    const int unlike = sum<int>(team, 2 * lines, [&](int i, int& total) { total += std::abs(rise(i)); });
    const int each = lesser(kMaxMarkerEdges / unlike, kMostOnLine);
    return team.scan(
        2 * lines, [&](int i) { return each * std::abs(rise(i)); },
        [&](int i, int first) {
          const int line = i % lines / code_.side;
          const auto sign = static_cast<float>(rise(i));
          for (int k = 0; k < each; ++k) {
            const float share = 0.1F + 0.8F * (static_cast<float>(k) + 0.5F) / static_cast<float>(each);
            const float along = cell_side() * (static_cast<float>(i % lines % code_.side) + share) - 1;
            const float across = cell_side() * static_cast<float>(line) - 1;
            s_.edges[first + k] =
                i < lines ? MarkerEdge{{across, along}, {sign, 0}} : MarkerEdge{{along, across}, {0, sign}};
          }
        });
  }

  /// Each edge lies at the centroid of the rise in brightness, within half a cell and within `reach_px`. Returns the
  /// sum of those rises.
  template <class Team>
  ORRERY_TEAM float measure_edges(Team& team, const MarkerFit& fit, float reach_px, float contrast) const {
    constexpr int kSteps = 3;  // To each side.
    return sum<float>(team, fit.edges, [&](int i, float& total) {
      MarkerEdge& edge = s_.edges[i];
      const Mat2 d = d_pixel_d_marker(fit.place, edge.point);
      edge.px = determinant(d) / norm(d * Vec2{-edge.to_white.y, edge.to_white.x});
      const float reach = lesser(0.5F * cell_side(), reach_px / edge.px);
      const float bloom = clamp(fit.bloom_px / edge.px, -0.5F * reach, 0.5F * reach);
      const Vec2 across = d * edge.to_white;
      const Vec2 middle = pixel_of(fit.place, edge.point) - bloom * across;
      const int level = frame_.level_for(reach * edge.px / kSteps);
      const float dark = grey_at(middle - reach * across, level);
      const float light = grey_at(middle + reach * across, level);
      float area = 0.5F * (dark + light);
      for (int k = 1 - kSteps; k < kSteps; ++k)
        area += grey_at(middle + (reach * static_cast<float>(k) / kSteps) * across, level);
      edge.contrast = camera_.shows(middle) ? light - dark : 0;
      if (edge.contrast < 0.25F * contrast) edge.contrast = 0;
      if (edge.contrast == 0) return;
      edge.offset = reach * clamp(1 - (area / kSteps - 2 * dark) / edge.contrast, -1.0F, 1.0F) - bloom;
      total += edge.contrast;
    });
  }

  /// Fits the homography and the bloom, and leaves in each edge what it then misses by. Returns the largest step of a
  /// corner.
  template <class Team>
  ORRERY_TEAM float fit_edges(Team& team, MarkerFit& fit, float reach_px) const {
    constexpr int kRounds = 3;
    constexpr int kBloom = 8;
    // The outline may differ from the inner edges by a margin of its own, since only it has wide white beside it.
    constexpr int kMargin = 9;
    constexpr int kTerms = 10;
    constexpr float kLeastNoise = 0.02F;  // Pixels.
    using Equations = NormalEquations<kTerms>;
    const auto gradient = [](const MarkerEdge& edge) {
      const Vec2 p = edge.point;
      const Vec2 n = edge.px * edge.to_white;
      const float on_outline = dot(p, edge.to_white) > 0.99F ? 1 : 0;
      return std::array{
          n.x, n.y, n.x * p.x, n.x * p.y, n.y * p.x, n.y * p.y, -dot(n, p) * p.x, -dot(n, p) * p.y, -1.0F, on_outline};
    };
    std::array<float, kTerms> x{};
    const auto miss_px = [&](const MarkerEdge& edge) {
      float miss = edge.px * edge.offset;
      const std::array<float, kTerms> g = gradient(edge);
      for (int k = 0; k < kTerms; ++k) miss -= g[k] * x[k];
      return miss;
    };
    const auto weight_of = [&](const MarkerEdge& edge, float softness) {
      return edge.contrast > 0 ? robust_weight(square(miss_px(edge) / softness)) : 0;
    };
    float softness = 1e3F;
    for (int round = 0; round < kRounds; ++round) {
      auto equations = sum<Equations>(team, fit.edges, [&](int i, Equations& total) {
        const MarkerEdge& edge = s_.edges[i];
        total.add(gradient(edge), edge.px * edge.offset, weight_of(edge, softness));
      });
      // A marker with few white cells hardly tells these.
      for (const int k : {kBloom, kMargin}) equations.lower[Equations::at(k, k)] += 1;
      const Factorisation<kTerms> factors(equations);
      if (!factors.regular()) return 1e9F;
      x = factors.solve(equations.right);
      softness = 0.15F * lesser(reach_px, 0.5F * cell_px(fit.place)) + 0.15F;
    }
    const auto totals = sum<Vec3>(team, fit.edges, [&](int i, Vec3& total) {
      MarkerEdge& edge = s_.edges[i];
      edge.weight = weight_of(edge, softness);
      const float miss = miss_px(edge);
      edge.offset = miss / edge.px;
      total = total + Vec3{edge.weight, edge.weight * square(miss), edge.weight > kAgreeing ? 1.0F : 0.0F};
    });
    const MarkerInFrame before = fit.place;
    fit.place = {before.ray_from_marker * Mat3{{1 + x[2], x[3], x[0]}, {x[4], 1 + x[5], x[1]}, {x[6], x[7], 1}}};
    fit.bloom_px = x[kBloom];
    fit.noise_px = greater(std::sqrt(totals.y / totals.x), kLeastNoise);
    fit.agreeing = round_to_int(totals.z);
    float step = 0;
    for (int i = 0; i < 4; ++i) {
      const Vec3 corner = corner_of({1, 1}, i);
      step = greater(step, norm(pixel_of(fit.place, {corner.x, corner.y}) - pixel_of(before, {corner.x, corner.y})));
    }
    return step;
  }

  const Pyramid& frame_;
  const Camera& camera_;
  const MarkerCode& code_;
  MarkerScratch& s_;
};

}  // namespace orrery
