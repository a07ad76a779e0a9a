#include "panorama/exposure.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <vector>

#include "exec/parallel.hpp"
#include "math/random.hpp"
#include "math/samples.hpp"
#include "optim/least_squares.hpp"

namespace orrery {
namespace {

constexpr int kMostSamples = 60'000;  // At most about so many, unless that leaves each view too few.
constexpr int kMostPerView = 1200;
constexpr int kLeastPerView = 300;

/// One place as two views show it: the first's values less the second's.
struct Sample {
  int first, second;
  Vec2 radial;                   ///< `radius2`, and its square.
  std::array<float, 4> values;   ///< Red, green, blue and detail.
  std::array<float, 2> weights;  ///< For light, and for detail.
  Vec3 middle;                   ///< Between the two logarithms of the light.
};

bool is_grey(const View& view) {
  return std::all_of(view.texels, view.texels + view.shrinking.area(),
                     [](const Texel& texel) { return brightest(texel.log_light) - darkest(texel.log_light) < 0.02F; });
}

/// Each random place of a view is compared with one of the other views that show it well.
std::vector<Sample> gather_samples(const ViewSet& set, const std::vector<bool>& grey, int first) {
  const View& view = set.views[first];
  std::vector<Sample> samples;
  std::vector<std::pair<int, Vec2>> others;
  Random random(0, first);
  for (int i = clamp(kMostSamples / set.count, kLeastPerView, kMostPerView); i > 0; --i) {
    const int x = random.below(view.shrinking.width);
    const int y = random.below(view.shrinking.height);
    const Texel a = view.thumbnail()(x, y);
    const Vec3 ray = view.ray_in_scene(to_vec2(x, y));
    others.clear();
    for (int other = 0; other < set.count && a.trust() > 0; ++other) {
      const Image<const Texel> theirs = set.views[other].thumbnail();
      const std::optional<Vec2> place = set.views[other].find(ray);
      if (other != first && place && theirs.contains(*place, 0.5F) && interpolate(theirs, *place).trust() > 0)
        others.emplace_back(other, *place);
    }
    if (others.empty()) continue;
    const auto [second, place] = others[random.below(static_cast<int>(others.size()))];
    const Texel b = interpolate(set.views[second].thumbnail(), place);
    const Vec2 r2{view.radius2(to_vec2(x, y)), set.views[second].radius2(place)};
    Vec3 light = a.log_light - b.log_light;
    if (grey[first] != grey[second]) light.x = light.z = light.y;  // A view without colour tells no white balance.
    const float trust = lesser(a.trust(), b.trust());
    samples.push_back({first,
                       second,
                       {r2.x - r2.y, square(r2.x) - square(r2.y)},
                       {light.x, light.y, light.z, a.log_detail - b.log_detail - (2 / kGamma) * light.y},
                       {trust * robust_weight(square(slope_at(view.thumbnail(), to_vec2(x, y)) / 0.3F)),
                        trust * clamp(0.5F * (a.log_detail + b.log_detail) - 2, 0.0F, 1.0F)},
                       0.5F * (a.log_light + b.log_light)});
  }
  return samples;
}

/// With a mean of zero. Tags that some views lack tell nothing.
Eigen::VectorXd tagged_offsets(std::span<const std::optional<float>> log_exposures) {
  Eigen::VectorXd offsets(log_exposures.size());
  for (Eigen::Index i = 0; i < offsets.size(); ++i) {
    const std::optional<float>& own = log_exposures[i];
    if (!own) return Eigen::VectorXd::Zero(offsets.size());
    offsets[i] = static_cast<double>(*own);
  }
  return offsets.array() - offsets.mean();
}

/// Of the evened light that was measured: all but a few glints are darker.
float highlight_of(const ViewSet& set) {
  constexpr double kShare = 0.999;
  std::vector<float> logs{0};
  for (int view = 0; view < set.count; ++view) {
    const Image<const Texel> thumbnail = set.views[view].thumbnail();
    for (int y = 0; y < thumbnail.height; y += 2) {
      for (int x = 0; x < thumbnail.width; x += 2) {
        if (thumbnail(x, y).clipped < 0.5F) logs.push_back(brightest(set.evened(view, to_vec2(x, y), thumbnail(x, y))));
      }
    }
  }
  return std::exp(quantile(logs, kShare));
}

double explained(const Sample& sample, const Eigen::VectorXd& x) {
  return x[sample.first] - x[sample.second] + static_cast<double>(sample.radial.x) * x[x.size() - 2] +
         static_cast<double>(sample.radial.y) * x[x.size() - 1];
}

/// One of the samples' values, through the response.
float value_of(const Sample& sample, int value, const Response& response) {
  const float own = sample.values[value];
  return value == 3 ? own : response.of(sample.middle[value] + own / 2) - response.of(sample.middle[value] - own / 2);
}

/// One step in explaining one of the samples' values by an offset for each view, then the two radial terms that all
/// share. Weights are Cauchy's at that `scale`, so that what moved drops out. Offsets that no sample tells stay as
/// `expected`.
Eigen::VectorXd refit_offsets(const std::vector<Sample>& samples, const Eigen::VectorXd& expected, int value,
                              const Response& response, double scale, const Eigen::VectorXd& x) {
  constexpr double kOffsetPrior = 0.01;  // Against one for a sample: it only sets the mean.
  constexpr double kRadialPrior = 0.3;
  const auto views = static_cast<int>(expected.size());
  Eigen::MatrixXd information = kOffsetPrior * Eigen::MatrixXd::Identity(views + 2, views + 2);
  information.diagonal().tail<2>().setConstant(kRadialPrior);
  Eigen::VectorXd pull = Eigen::VectorXd::Zero(views + 2);
  pull.head(views) = kOffsetPrior * expected;
  for (const Sample& sample : samples) {
    const std::array places{sample.first, sample.second, views, views + 1};
    const std::array<double, 4> gradient{1, -1, static_cast<double>(sample.radial.x),
                                         static_cast<double>(sample.radial.y)};
    const auto measured = static_cast<double>(value_of(sample, value, response));
    const double weight =
        static_cast<double>(sample.weights[value / 3]) / (1 + square((measured - explained(sample, x)) / scale));
    for (int i = 0; i < 4; ++i) {
      pull[places[i]] += weight * gradient[i] * measured;
      for (int k = 0; k < 4; ++k) information(places[i], places[k]) += weight * gradient[i] * gradient[k];
    }
  }
  return information.llt().solve(pull);
}

/// One step towards the response through which each difference of exposure looks the same at all levels. A flatter
/// curve would also shrink the noise. So the bends' terms are taken where the offsets expect the samples, not where
/// those lie. Only the offsets' common factor is fitted with them: a curve and its powers explain the views alike.
Response refit_response(const std::vector<Sample>& samples, const std::array<Eigen::VectorXd, 4>& offsets,
                        Response response, double scale) {
  constexpr int kBends = Response::kBends;
  constexpr float kPrior = 0.3F;
  NormalEquations<kBends + 1> equations{};
  for (const Sample& sample : samples) {
    for (int colour = 0; colour < 3; ++colour) {
      const auto expected = static_cast<float>(explained(sample, offsets.at(colour)));
      const float middle = sample.middle[colour];
      const float slope = 5 * (response.of(middle + 0.1F) - response.of(middle - 0.1F));
      const Response::Terms high = Response::terms(middle + expected / (2 * slope));
      const Response::Terms low = Response::terms(middle - expected / (2 * slope));
      std::array<float, kBends + 1> gradient{};
      for (int i = 0; i < kBends; ++i) gradient.at(i) = high.at(i) - low.at(i);
      gradient.back() = -expected;
      const float miss = expected - value_of(sample, colour, response);
      equations.add(gradient, miss, sample.weights[0] * robust_weight(square(miss / static_cast<float>(scale))));
    }
  }
  for (int i = 0; i <= kBends; ++i) {
    std::array<float, kBends + 1> unit{};
    unit.at(i) = 1;
    equations.add(unit, i < kBends ? -response.bends.at(i) : 0, kPrior);
  }
  const std::array<float, kBends + 1> step = Factorisation<kBends + 1>(equations).solve(equations.right);
  for (int i = 0; i < kBends; ++i) response.bends.at(i) = clamp(response.bends.at(i) + step.at(i), -0.6F, 3.0F);
  return response;
}

}  // namespace

void even_out(ViewSet& set, std::span<const std::optional<float>> log_exposures) {
  constexpr double kLightNoise = 0.06;
  constexpr double kDetailNoise = 0.5;
  std::vector<bool> grey(set.count);
  std::transform(set.views, set.views + set.count, grey.begin(), is_grey);
  std::vector<std::vector<Sample>> by_view(set.count);
  in_parallel(set.count, 2, [&](int view) { by_view[view] = gather_samples(set, grey, view); });
  std::vector<Sample> samples;
  for (const std::vector<Sample>& own : by_view) samples.insert(samples.end(), own.begin(), own.end());
  const std::array<Eigen::VectorXd, 2> expected{tagged_offsets(log_exposures), Eigen::VectorXd::Zero(set.count)};
  std::array<Eigen::VectorXd, 4> light;
  light.fill(Eigen::VectorXd::Zero(set.count + 2));
  set.response = {};
  for (const double scale : {1e3, 8.0, 3.0, 2.0, 1.5, 1.0, 1.0}) {
    if (scale < 1e3) set.response = refit_response(samples, light, set.response, scale * kLightNoise);
    in_parallel(light.size(), 2, [&](int i) {
      light.at(i) = refit_offsets(samples, expected.at(i / 3), i, set.response,
                                  scale * (i < 3 ? kLightNoise : kDetailNoise), light.at(i));
    });
  }
  const Eigen::VectorXd& detail = light[3];
  const auto undo = [&](int i) { return -cast<float>(Vec3d{light[0][i], light[1][i], light[2][i]}); };
  for (int i = 0; i < set.count; ++i) {
    set.views[i].log_gain = undo(i);
    set.views[i].sharpness = static_cast<float>(detail[i]);
  }
  set.vignetting2 = undo(set.count);
  set.vignetting4 = undo(set.count + 1);

  // The curve for a higher white darkens the middle tones itself, so the gain returns to one as that rises.
  const float highlight = greater(highlight_of(set), 1.0F);
  const float gain = clamp(highlight / 2, 1 / highlight, 1.0F);
  for (int i = 0; i < set.count; ++i) set.views[i].log_gain = set.views[i].log_gain + std::log(gain) * Vec3{1, 1, 1};
  // Pixels reach higher than texels do, which matters more the less room the curve leaves.
  set.white = std::pow(greater(gain * highlight, 1.0F), 1.2F);
}

}  // namespace orrery
