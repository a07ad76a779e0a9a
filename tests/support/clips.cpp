#include "support/clips.hpp"

#include <algorithm>

#include "bench/problems.hpp"
#include "support/backends.hpp"
#include "support/walks.hpp"

namespace orrery::test {
namespace {

struct Speck {
  Vec3 position;
  Descriptor descriptor;
  bool moves;
  TrackId track = 0;
};

/// All round, from 2.5 to 6 m from the origin.
std::vector<Speck> furnish(int room, float mover_share) {
  constexpr int kSpecks = 2400;
  Random random(7, room);
  std::vector<Speck> specks;
  for (int i = 0; i < kSpecks; ++i) {
    const Vec3 direction = turned(random.uniform(0, 360)) * normalized(Vec3{0, random.uniform(-0.8F, 0.8F), 1});
    specks.push_back({random.uniform(2.5F, 6) * direction,
                      {{random.bits(), random.bits(), random.bits(), random.bits()}},
                      random.uniform() < mover_share});
  }
  return specks;
}

std::optional<Vec2> pixel_of_speck(const ClipRecipe& recipe, const Speck& speck, int frame) {
  const Camera camera = recipe.lens.zoomed(recipe.zoom(frame));
  std::optional<Vec2> pixel = Vec2{camera.cx, camera.cy};
  for (int round = 0; round < (norm(recipe.lens.readout) > 0 ? 3 : 1) && pixel && camera.shows(*pixel); ++round) {
    const float t = static_cast<float>(frame) + 30 * dot(recipe.lens.readout, recipe.lens.place_of(*pixel));
    const Vec3 sway = speck.moves ? Vec3{0.02F * t, 0.1F * std::sin(0.3F * t), 0} : Vec3{};
    pixel = project(camera, inverse(recipe.path(t)) * (speck.position + sway));
  }
  return pixel && camera.shows(*pixel) ? pixel : std::nullopt;
}

TrackStore track_made_up(const ClipRecipe& recipe) {
  constexpr float kNoisePx = 0.1F;
  TrackStore store(recipe.capacity);
  Random random(8, 0);
  std::vector<Speck> specks;
  auto newest = static_cast<TrackId>(recipe.caption_tracks);
  for (int frame = 0; frame < recipe.frames; ++frame) {
    if (frame == 0 || recipe.room(frame) != recipe.room(frame - 1))
      specks = recipe.room(frame) < 0 ? std::vector<Speck>{} : furnish(recipe.room(frame), recipe.mover_share);
    std::vector<TrackPoint> found;
    std::vector<TrackLook> born;
    const auto add = [&](TrackId track, Vec2 pixel) {
      const Vec2 error{static_cast<float>(app::gaussian(random)), static_cast<float>(app::gaussian(random))};
      found.push_back({track, pixel + kNoisePx * error, {kNoisePx}});
    };
    for (int i = 0; i < recipe.caption_tracks; ++i) {
      add(i + 1, to_vec2(100 + i % 40 * 11, 300 + i / 40 * 11));
      if (frame == 0) born.push_back({.track = found.back().track});
    }
    for (Speck& speck : specks) {
      const std::optional<Vec2> pixel = pixel_of_speck(recipe, speck, frame);
      if (pixel && speck.track == 0) born.push_back({speck.descriptor, speck.track = ++newest});
      if (pixel) add(speck.track, *pixel);
      if (!pixel) speck.track = 0;
    }
    store.add(frame / 30.0, std::nullopt, found, born);
  }
  return store;
}

}  // namespace

int SolvedClip::solved_frames() const {
  return static_cast<int>(std::ranges::count_if(solution.frames, &std::optional<SolvedFrame>::has_value));
}

const SolvedFrame& SolvedClip::frame(int index) const { return solution.frames.at(index).value(); }

float SolvedClip::position_error(int map) const {
  std::vector<Vec3> path;
  std::vector<Vec3> truth;
  for (int i = 0; i < recipe.frames; ++i) {
    if (!solution.frames[i] || frame(i).map != map) continue;
    path.push_back(frame(i).map_from_camera.translation);
    truth.push_back(recipe.path(static_cast<float>(i)).translation);
  }
  return path_error(path, truth);
}

float SolvedClip::rotation_error(int map) const {
  std::optional<Mat3> truth_from_map;
  float worst = 0;
  for (int i = 0; i < recipe.frames; ++i) {
    if (!solution.frames[i] || frame(i).map != map) continue;
    const Mat3 own = recipe.path(static_cast<float>(i)).rotation * transpose(frame(i).map_from_camera.rotation);
    if (!truth_from_map) truth_from_map = own;
    worst = greater(worst, degrees_between(own, *truth_from_map));
  }
  REQUIRE(truth_from_map);
  return worst;
}

SolvedClip solve_made_up(const ClipRecipe& recipe, const std::optional<ClipPrior>& prior,
                         const SolveProgress& progress) {
  const TrackStore store = track_made_up(recipe);
  const Camera guess = Camera::from_field_of_view(640, 360, 60 * kDegree);
  const std::unique_ptr<Device> device = make_device();
  DecisionLog log(true);
  Workshop workshop(store.frames(), recipe.options, *device, log, progress);
  SolvedClip solved{recipe, solve_clip(prior.value_or(ClipPrior{guess, {0.3F, true}, guess}), std::nullopt, workshop)};
  if (!variable("ORRERY_TEST_VERBOSE").empty()) {
    for (const DecisionLog::Entry& entry : log.take()) MESSAGE(entry.text);
  }
  return solved;
}

}  // namespace orrery::test
