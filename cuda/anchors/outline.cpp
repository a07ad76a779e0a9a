#include "anchors/outline.hpp"

#include <algorithm>

#include "exec/parallel.hpp"
#include "math/image.hpp"
#include "math/samples.hpp"

namespace orrery {
namespace {

// Lengths in a picture are in a thumbnail's pixels.
constexpr float kContrast = 6;  // Grey levels. A blank area ends where it changes by so many within `kRun`.
constexpr float kRun = 2;
constexpr std::size_t kLeastEdgels = 6;

class PosedPicture {
 public:
  PosedPicture(const BundleLens& lens, const PosedThumbnail& own)
      : lens_{lens.zoomed(own.view.zoom), lens.readout}, pose_(own.view.world_from_camera), picture_(own.picture) {}

  Vec3 centre() const { return pose_.translation; }
  float focal() const { return lens_.camera.fx / picture_->scale; }
  /// Of unit length, in the world.
  Vec3 ray_through(Vec2 place) const {
    return pose_.rotation * instant_ray(lens_, 1, {{0, rescale_pixel(place, picture_->scale)}, picture_->flow});
  }
  /// Nothing unless it is inside by the margin.
  std::optional<Vec2> place_of(Vec3 ray, float margin = 0) const {
    const std::optional<Vec2> pixel = project(lens_.camera, ray * pose_.rotation);
    if (!pixel) return std::nullopt;
    const Vec2 place = rescale_pixel(*pixel + lens_.delay_of(*pixel) * picture_->flow, 1 / picture_->scale);
    return shows(place, margin) ? std::optional(place) : std::nullopt;
  }
  bool shows(Vec2 place, float margin) const { return image().contains(place, margin); }
  float grey(Vec2 place) const {
    const Image<const std::uint8_t> own = image();
    const Bilinear f = Bilinear::at(place, own.width, own.height);
    return gain_ * bilinear(own(f.x0, f.y0), own(f.x1, f.y0), own(f.x0, f.y1), own(f.x1, f.y1), f.fraction);
  }
  /// As bright as the other, by what both show at about this inverse depth.
  PosedPicture exposed_as(const PosedPicture& other, float inverse_depth) const {
    constexpr int kCells = 12;
    Vec2 totals{1, 1};
    for (int i = 0; i < kCells * kCells; ++i) {
      const Vec2 cell = to_vec2(i % kCells * other.picture_->width, i / kCells * other.picture_->height);
      const Vec2 there = (1.0F / kCells) * cell;
      if (const auto here = place_of(other.ray_through(there) + inverse_depth * (other.centre() - centre())))
        totals = totals + Vec2{other.grey(there), grey(*here)};
    }
    PosedPicture exposed = *this;
    exposed.gain_ *= totals.x / totals.y;
    return exposed;
  }

 private:
  Image<const std::uint8_t> image() const { return {picture_->grey.data(), picture_->width, picture_->height}; }

  BundleLens lens_;
  Rigid pose_;
  const GreyThumbnail* picture_;
  float gain_ = 1;
};

/// How far the picture is blank from `from`, up to an edge or to its border.
float blank_run(const PosedPicture& picture, Vec2 from, Vec2 direction) {
  constexpr float kStep = 0.5F;
  float length = 0;
  for (float before = 0; picture.shows(from + length * direction, 0); length += kStep) {
    const float change = std::abs(picture.grey(from + (length + kStep) * direction) -
                                  picture.grey(from + std::max(length - kRun, 0.0F) * direction));
    if (change > kContrast) return length + kStep * (kContrast - before) / (change - before);
    before = change;
  }
  return length;
}

/// A point of an edge in a picture.
struct Edgel {
  Vec2 place;
  Vec2 outwards;  ///< Of unit length.
};

/// The first edge in each direction. Nothing if the blank area is small.
std::optional<std::vector<Edgel>> edges_around(const PosedPicture& picture, Vec2 from) {
  constexpr int kDirections = 96;
  constexpr float kLeastReach = 6;  // Of a quarter of the directions.
  constexpr float kSpacing = 1.5F;
  std::vector<float> runs;
  std::vector<Edgel> edges;
  for (int i = 0; i < kDirections; ++i) {
    const float angle = 2 * kPi * static_cast<float>(i) / kDirections;
    const Vec2 direction{std::cos(angle), std::sin(angle)};
    const Vec2 place = from + runs.emplace_back(blank_run(picture, from, direction)) * direction;
    if (!picture.shows(place, kRun) || (!edges.empty() && norm(place - edges.back().place) < kSpacing)) continue;
    const auto slope = [&](Vec2 step) { return picture.grey(place + step) - picture.grey(place - step); };
    const Vec2 gradient{slope({1, 0}), slope({0, 1})};
    if (const float length = norm(gradient); length > 0)
      edges.push_back({place, std::copysign(1 / length, dot(gradient, direction)) * gradient});
  }
  return quantile(std::move(runs), 0.75) < kLeastReach ? std::nullopt : std::optional(std::move(edges));
}

/// From 0, if the picture has such an edge there, to 1. What lies beyond the edge may have changed.
float edge_cost(const PosedPicture& picture, const Edgel& edge, float inner_grey) {
  constexpr float kSide = 0.6F;
  const auto grey = [&](float along) { return picture.grey(edge.place + along * edge.outwards); };
  const float inner = grey(-kSide - kRun);
  const auto differs = [&](float along) { return std::min(std::abs(grey(along) - inner) / (2 * kContrast), 1.0F); };
  const float other_light = square((inner - inner_grey) / (0.2F * inner_grey + 2 * kContrast));
  return std::min(differs(-kSide) + 1 - differs(kSide) + other_light, 1.0F);
}

constexpr int kSteps = 400;
constexpr float kLogStep = 0.01F;

/// The inverse depths that are tried, over a typical one.
float sweep_at(float step) { return 0.18F * std::exp(kLogStep * step); }

/// For each step along the edge's epipolar curves, how much better the views show it there than not at all.
std::array<float, kSteps> sweep(const PosedPicture& reference, const Edgel& edge, std::span<const PosedPicture> views,
                                float typical_inverse_depth) {
  constexpr float kUnseen = 0.6F;    // The cost of a view that does not show it.
  constexpr float kHopeless = 1.6F;  // So far behind the best, a depth is not tried in more views.
  constexpr float kSamePlace = 0.4F;
  const Vec3 ray = reference.ray_through(edge.place);
  const Vec3 outer_ray = reference.ray_through(edge.place + edge.outwards);
  const float inner_grey = reference.grey(edge.place - kRun * edge.outwards);
  const float growth = std::exp(kLogStep);
  std::array<float, kSteps> gains{};
  for (const PosedPicture& view : views) {
    const Vec3 shift = reference.centre() - view.centre();
    const float reach = 0.5F * kSamePlace / (view.focal() * norm(cross(shift, ray)) + 1e-12F);
    const float least = std::ranges::max(gains) - kHopeless;
    std::optional<Vec2> outwards;
    const auto gain_at = [&](float inverse_depth) {
      const std::optional<Vec2> place = view.place_of(ray + inverse_depth * shift, kRun);
      if (!place) return 0.0F;
      if (!outwards) outwards = view.place_of(outer_ray + inverse_depth * shift).value_or(*place) - *place;
      return kUnseen - edge_cost(view, {*place, *outwards}, inner_grey);
    };
    // Steps that fall on about the same place share its gain.
    float gain = 0;
    float holds_to = 0;
    float inverse_depth = typical_inverse_depth * sweep_at(-1);
    for (float& total : gains) {
      inverse_depth *= growth;
      if (total < least) continue;
      if (inverse_depth > holds_to) {
        gain = gain_at(inverse_depth + std::max(reach - 0.5F * kLogStep * inverse_depth, 0.0F));
        holds_to = inverse_depth + 2 * reach;
      }
      total += gain;
    }
  }
  return gains;
}

/// Nothing if its epipolar curves run along the edge, or if no depth fits.
std::optional<SurfacePoint> measure_edge(const PosedPicture& reference, const Edgel& edge,
                                         std::span<const PosedPicture> views, float typical_inverse_depth) {
  constexpr float kLeastGain = 0.7F;
  constexpr float kSoftness = 0.3F;  // Of a gain.
  constexpr float kVague = 0.1F;     // A relative deviation.
  constexpr float kPlaceError = 0.3F;
  const std::array<float, kSteps> gains = sweep(reference, edge, views, typical_inverse_depth);
  const float best = std::ranges::max(gains);
  // What fits best at an end of the sweep, as a caption does, may lie anywhere beyond that.
  if (best < kLeastGain || gains.front() == best || gains.back() == best) return std::nullopt;
  Vec3 moments{};
  for (int i = 0; i < kSteps; ++i) {
    const auto at = static_cast<float>(i);
    moments = moments + std::exp((gains.at(i) - best) / kSoftness) * Vec3{1, at, at * at};
  }
  const float inverse_depth = typical_inverse_depth * sweep_at(moments.y / moments.x);
  const float spread =
      inverse_depth * kLogStep * std::sqrt(std::max(moments.z / moments.x - square(moments.y / moments.x), 0.1F));
  const Vec3 ray = reference.ray_through(edge.place);
  const Vec3 across = normalized(reference.ray_through(edge.place + edge.outwards) - ray);
  float lever = 1e-12F;  // Radians across the edge, for a unit of inverse depth.
  for (const PosedPicture& view : views) {
    const Vec3 shift = reference.centre() - view.centre();
    if (view.place_of(ray + inverse_depth * shift)) lever = std::max(lever, std::abs(dot(shift, across)));
  }
  const float deviation = std::hypot(spread, kPlaceError / (reference.focal() * lever));
  if (deviation > kVague * inverse_depth) return std::nullopt;
  const Vec3 sight = ray + inverse_depth * reference.centre();
  return SurfacePoint{normalized(sight), inverse_depth / norm(sight), deviation / norm(sight)};
}

/// Those that look the same way from beside it, at ever greater distances to each side.
std::vector<PosedPicture> views_beside(const PosedPicture& reference, std::span<const PosedPicture> all, Vec3 ray,
                                       float inverse_depth) {
  constexpr std::array kParallaxes{0.01F, 0.02F, 0.04F, 0.08F, 0.16F, 0.32F};  // Radians.
  constexpr float kLeeway = 2.5F;                                              // A factor on each.
  std::vector<std::pair<Vec3, const PosedPicture*>> rest;
  for (const PosedPicture& view : all) {
    const Vec3 shift = inverse_depth * (view.centre() - reference.centre());
    if (view.place_of(ray - shift, -0.2F * view.focal())) rest.emplace_back(shift, &view);
  }
  std::vector<PosedPicture> views;
  Vec3 side{};
  for (const float parallax : kParallaxes) {
    for (int round = 0; round < 2; ++round) {
      const auto unfitness = [&](const auto& own) {
        return std::abs(std::log(norm(own.first) / parallax + 1e-9F)) + (dot(own.first, side) > 0 ? 0.7F : 0);
      };
      const auto best = std::ranges::min_element(rest, {}, unfitness);
      if (best == rest.end() || std::abs(std::log(norm(best->first) / parallax + 1e-9F)) > std::log(kLeeway)) continue;
      side = best->first;
      views.push_back(best->second->exposed_as(reference, inverse_depth));
      rest.erase(best);
    }
  }
  return views;
}

/// Whether the points that lie on the surface are more than one straight edge, which may be that of a thing before it.
bool spans(const Sim3& surface, std::span<const SurfacePoint> outline) {
  constexpr float kOnIt = 0.04F;    // Of the distance.
  constexpr float kNarrow = 0.12F;  // Their spread across a line, over that along it.
  const Vec3 into = surface.rotation.column(2);
  const Vec3 plane = (1 / dot(into, surface.translation)) * into;
  float count = 1e-6F;
  Vec2 total{};
  Vec3 squares{};
  for (const SurfacePoint& point : outline) {
    if (std::abs(dot(plane, point.ray) / point.inverse_depth - 1) > kOnIt) continue;
    const Vec2 at = to_plane(point.ray) - to_plane(surface.translation);
    ++count;
    total = total + at;
    squares = squares + Vec3{at.x * at.x, at.y * at.y, at.x * at.y};
  }
  const Vec3 scatter = squares - (1 / count) * Vec3{total.x * total.x, total.y * total.y, total.x * total.y};
  return count > kLeastEdgels && scatter.x * scatter.y - square(scatter.z) > square(kNarrow * (scatter.x + scatter.y));
}

}  // namespace

std::optional<Outline> measure_outline(SurfaceEvidence evidence, std::span<const PosedThumbnail> pictures) {
  constexpr std::size_t kReferences = 2;  // The nearest pictures, which are mostly to either side.
  if (pictures.empty()) return std::nullopt;
  const Vec3 guess = fit_surface(evidence).translation;
  std::vector<PosedPicture> all;
  for (const PosedThumbnail& own : pictures) all.emplace_back(evidence.lens, own);
  std::vector<PosedPicture> references;
  std::ranges::copy_if(all, std::back_inserter(references),
                       [&](const PosedPicture& own) { return own.place_of(guess - own.centre()).has_value(); });
  std::ranges::stable_sort(references, {}, [](const PosedPicture& own) { return squared_norm(own.centre()); });
  std::optional<Outline> unmeasured;
  for (std::size_t k = 0; k < std::min(references.size(), kReferences); ++k) {
    const PosedPicture& reference = references[k];
    const Vec2 seed = reference.place_of(guess - reference.centre()).value_or(Vec2{});
    const std::optional<std::vector<Edgel>> edges = edges_around(reference, seed);
    const bool is_own = norm(reference.centre()) * evidence.typical_inverse_depth < 1e-4F;
    if (!edges && is_own) break;
    if (!edges) continue;
    const std::vector<PosedPicture> views =
        views_beside(reference, all, reference.ray_through(seed), evidence.typical_inverse_depth);
    std::vector<std::optional<SurfacePoint>> measured(edges->size());
    in_parallel(measured.size(), 2, [&](int i) {
      measured[i] = measure_edge(reference, (*edges)[i], views, evidence.typical_inverse_depth);
    });
    evidence.outline.clear();
    for (const std::optional<SurfacePoint>& point : measured) {
      if (point) evidence.outline.push_back(*point);
    }
    if (evidence.outline.size() < kLeastEdgels) {
      unmeasured.emplace();
      continue;
    }
    const Sim3 surface = fit_surface(evidence);
    // In another frame's picture, the guess may have hit a blank area beside the chosen pixel.
    const std::optional<Vec2> place = reference.place_of(surface.translation - reference.centre());
    const Vec2 way = place.value_or(seed) - seed;
    if (place && (norm(way) < 1 || blank_run(reference, seed, (1 / norm(way)) * way) > norm(way) - 1))
      return Outline{evidence.outline, spans(surface, evidence.outline)};
  }
  return unmeasured;
}

}  // namespace orrery
