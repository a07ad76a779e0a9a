// Measures the frame's grain and motion blur, so that content can be given the same.
#pragma once

#include "display/content_frame.hpp"
#include "display/display_views.hpp"
#include "math/image.hpp"
#include "math/random.hpp"
#include "optim/least_squares.hpp"

namespace orrery {

/// All zero at first.
struct FrameLook {
  float grain;
  float blur2_speed2, speed4;  ///< Sums that fade, for a line through the blur's length and the speed, both squared.
  float exposure;
};

/// One team.
struct MeasureLook {
  static constexpr int kThreads = 1024;
  static constexpr int kBlocks = 256;
  static constexpr float kFading = 0.15F;

  struct Scratch {
    std::array<float, kBlocks> noises;
  };

  // Read.
  const ContentFrame* placed;
  GreyImage grey;
  bool fresh;
  // Written.
  FrameLook* look;
  layout::SharedFrame* shared;
  DisplayResult* result;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    constexpr float kLeastSpeed = 60;  // Pixels a second. Less leaves no blur to measure.
    constexpr float kLongestExposure = 0.04F;
    if (fresh) {
      const float grain = measure_grain(team, s);
      const int content = placed->most_central();
      const float speed = content < 0 ? 0 : norm(placed->contents[content].velocity);
      float blur2 = 0;
      // Samples that are a step apart tell a blur of up to some four steps. Beyond that they show only noise.
      float step = 1.5F * greater(static_cast<float>(greater(grey.width, grey.height)) / 1280, 1.0F);
      for (int round = 0; round < 4 && speed > kLeastSpeed; ++round, step *= 2) {
        blur2 = measure_blur2(team, content, grain, step);
        if (blur2 < square(3.6F * step)) break;
      }
      team.once([&] {
        look->grain += (look->grain == 0 ? 1 : kFading) * (grain - look->grain);
        if (speed <= kLeastSpeed) return;
        look->blur2_speed2 = (1 - kFading) * look->blur2_speed2 + blur2 * square(speed);
        look->speed4 = (1 - kFading) * look->speed4 + square(square(speed));
        const float exposure2 = look->blur2_speed2 / (look->speed4 + square(square(2 * kLeastSpeed)));
        look->exposure = std::sqrt(clamp(exposure2, 0.0F, square(kLongestExposure)));
      });
    }
    team.for_each(kMaxContents, [&](int i) {
      const Vec2 streak = look->exposure * placed->contents[i].velocity;
      shared->streaks[i] = {streak.x, streak.y};
    });
    team.once([&] {
      constexpr float kUnseen = 1;  // Levels. So much is the rounding and the finest detail of a clean picture.
      shared->grain = {std::sqrt(greater(square(look->grain) - square(kUnseen), 0.0F)) / 255,
                       static_cast<float>(std::fmod(1000 * placed->seconds, 65536.0)), 0, 0};
      result->grain = look->grain;
      result->exposure = look->exposure;
    });
  }

  /// By Immerkaer's (1996) mask, which shows no even slope and no straight edge, in the smoothest parts of the frame.
  template <class Team>
  ORRERY_TEAM float measure_grain(Team& team, Scratch& s) const {
    constexpr int kSide = 6;
    constexpr float kSmoothest = 0.15F;  // The share of the blocks, in the last of which
    constexpr float kLuck = 0.78F;       // pure noise shows this share of its deviation.
    constexpr float kUnusable = 1e6F;
    team.for_each(kBlocks, [&](int i) {
      Random random(0, i);
      const int left = 1 + random.below(grey.width - kSide - 2);
      const int top = 1 + random.below(grey.height - kSide - 2);
      const auto bend = [&](int x, int y) { return grey(x - 1, y) - 2 * grey(x, y) + grey(x + 1, y); };
      int total = 0;
      for (int y = top; y < top + kSide; ++y) {
        for (int x = left; x < left + kSide; ++x) total += square(bend(x, y - 1) - 2 * bend(x, y) + bend(x, y + 1));
      }
      const bool clipped = grey(left, top) < 20 || grey(left, top) > 235;
      s.noises[i] = clipped ? kUnusable : std::sqrt(static_cast<float>(total)) / (6 * kSide);
    });
    const int usable = sum<int>(team, kBlocks, [&](int i, int& total) { total += s.noises[i] < kUnusable ? 1 : 0; });
    const auto wanted = static_cast<int>(kSmoothest * static_cast<float>(usable));
    const auto noise = sum<float>(team, kBlocks, [&](int i, float& total) {
      int rank = 0;
      for (int k = 0; k < kBlocks; ++k)
        rank += s.noises[k] < s.noises[i] || (s.noises[k] == s.noises[i] && k < i) ? 1 : 0;
      if (rank == wanted) total += s.noises[i];
    });
    return usable == 0 ? 0 : noise / kLuck;
  }

  /// The square of the blur's length about a content, by how much wider edges are along its motion than across it. The
  /// mean square slope over the mean square bend is 2 s^2 at an edge of width s, and sqrt(pi) s L once it is smeared
  /// over L.
  template <class Team>
  ORRERY_TEAM float measure_blur2(Team& team, int content, float grain, float step) const {
    constexpr int kPlaces = 2048;
    constexpr float kShortfall = 2;         // Of that length, in real frames that were blurred by a known one.
    constexpr float kInterpolated = 0.44F;  // The share of the noise's variance that is left in a sample.
    const Vec2 size = to_vec2(grey.width, grey.height);
    const Vec2 velocity = placed->contents[content].velocity;
    const Vec2 along = (step / norm(velocity)) * velocity;
    const Vec2 centre = placed->origin_pixel(content);
    const float reach = 0.25F * lesser(size.x, size.y);
    const auto sums = sum<Sums<5>>(team, kPlaces, [&](int i, Sums<5>& own) {
      Random random(1, i);
      const float x = random.uniform(-reach, reach);
      const Vec2 place = centre + Vec2{x, random.uniform(-reach, reach)};
      if (!grey.contains(place, step + 1)) return;
      const float middle = sample(grey, place);
      for (int k = 0; k < 2; ++k) {
        const Vec2 way = k == 0 ? along : Vec2{-along.y, along.x};
        const float ahead = sample(grey, place + way) - middle;
        own[2 * k] += square(ahead);
        own[2 * k + 1] += square(ahead + sample(grey, place - way) - middle);
      }
      own[4] += kInterpolated * square(grain);
    });
    const auto width2 = [&](int k) {
      const auto clean = [&](float total, float gain) { return greater(total - gain * sums[4], 0.2F * total) + 1; };
      return square(step) * clean(sums[2 * k], 2) / clean(sums[2 * k + 1], 6);
    };
    return square(kShortfall) * (square(width2(0)) - square(width2(1))) / (0.5F * kPi * width2(1));
  }
};

}  // namespace orrery
