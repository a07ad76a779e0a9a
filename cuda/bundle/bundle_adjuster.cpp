#include "bundle/bundle_adjuster.hpp"

#include <numeric>

#include "bundle/cholesky.hpp"
#include "bundle/layout.hpp"
#include "bundle/schur.hpp"
#include "bundle/step.hpp"

namespace orrery {
namespace {

/// Hands out the parts of one allocation. With none, it only counts the bytes.
class Carver {
 public:
  static constexpr std::size_t kAlignment = 64;

  Carver(Device& device, void* memory) : device_(device), memory_(static_cast<char*>(memory)) {
    used_ = -reinterpret_cast<std::uintptr_t>(memory) % kAlignment;
  }

  std::size_t bytes() const { return used_ + kAlignment; }

  template <class T>
  T* make(std::size_t count) {
    const std::size_t at = used_;
    used_ += (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    return memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + at);
  }

  template <class T>
  T* upload(const T* values, std::size_t count) {
    T* own = make<T>(count);
    if (own != nullptr) device_.copy(own, values, count * sizeof(T));
    return own;
  }

  template <class T>
  T* upload(const std::vector<T>& values) {
    return upload(values.data(), values.size());
  }

 private:
  Device& device_;
  char* memory_;
  std::size_t used_;
};

/// One bundle on the device.
class Problem {
 public:
  Problem(Device& device, Carver& memory, const Bundle& bundle, const BundleFreedom& freedom,
          const BundleLayout& layout)
      : device_(device),
        layout_(layout),
        structure_{freedom,
                   static_cast<int>(bundle.views.size()),
                   static_cast<int>(bundle.points.size()),
                   static_cast<int>(bundle.observations.size()),
                   static_cast<int>(layout.free_view.size()),
                   memory.upload(bundle.observations),
                   memory.upload(layout.point_begin),
                   memory.upload(layout.view_begin),
                   memory.upload(layout.by_view),
                   memory.upload(layout.view_column),
                   memory.upload(layout.free_view),
                   memory.upload(layout.slab_begin),
                   memory.upload(layout.slab_band),
                   {layout.bands(), memory.upload(layout.column_begin), memory.upload(layout.rows),
                    memory.upload(layout.columns)},
                   memory.upload(layout.pair_begin),
                   memory.upload(layout.pairs)},
        best_{memory.upload(&bundle.lens, 1), memory.upload(bundle.views), memory.upload(bundle.points)},
        trial_(make_estimate(memory, bundle)),
        spare_(make_estimate(memory, bundle)),
        rows_(memory.make<RowPair>(bundle.observations.size())),
        products_(memory.make<ViewProducts>(bundle.views.size())),
        slabs_(memory.make<Slab>(layout.slab_band.size())),
        inverse_factors_(memory.make<Mat3>(bundle.points.size())),
        tiles_(memory.make<Tile>(layout.rows.size())),
        inverses_(memory.make<Tile>(layout.bands())),
        solution_(memory.make<double>(layout.bands() * kBand)),
        rounded_(memory.make<float>(layout.bands() * kBand)),
        cost_parts_(memory.make<float>(teams_for(MeasureCost{structure_}))) {
    if (slabs_ != nullptr) device.clear(slabs_, layout.slab_band.size() * sizeof(Slab));
  }

  double cost() { return cost_of(best_); }

  /// Both return the cost after the step. The second goes on from where the first ended.
  double try_step(float damping) { return step(best_, trial_, damping); }
  double correct_step(float damping) {
    std::swap(trial_, spare_);
    return step(spare_, trial_, damping);
  }
  void accept_step() { std::swap(best_, trial_); }

  void read(Bundle& bundle) {
    device_.copy(&bundle.lens, best_.lens, sizeof(BundleLens));
    device_.copy(bundle.views.data(), best_.views, bundle.views.size() * sizeof(BundleView));
    device_.copy(bundle.points.data(), best_.points, bundle.points.size() * sizeof(BundlePoint));
    device_.wait();
  }

 private:
  template <class Kernel>
  static int teams_for(const Kernel& kernel) {
    return divide_up(kernel.items(), Kernel::kThreads);
  }

  static BundleEstimate make_estimate(Carver& memory, const Bundle& bundle) {
    return {memory.make<BundleLens>(1), memory.make<BundleView>(bundle.views.size()),
            memory.make<BundlePoint>(bundle.points.size())};
  }

  double step(const BundleEstimate& from, const BundleEstimate& to, float damping) {
    const TilePattern& pattern = structure_.pattern;
    device_.launch(structure_.views, LineariseViews{structure_, from, rows_, products_});
    device_.launch(divide_up(structure_.points, EliminatePoints::kThreads),
                   EliminatePoints{structure_, from.points, rows_, damping, slabs_, inverse_factors_});
    device_.launch(layout_.column_begin.back(), FillTiles{structure_, from, products_, slabs_, damping, tiles_});
    for (int column = 0; column < pattern.bands; ++column) {
      const int below = layout_.column_begin[column + 1] - layout_.column_begin[column] - 1;
      device_.launch(below + 1, FactorColumn{pattern, column, tiles_, inverses_});
      device_.launch(below * (below + 1) / 2, UpdateTiles{pattern, column, tiles_});
    }
    device_.launch(1, SubstituteBack{pattern, tiles_, inverses_, solution_, rounded_});
    const TakeStep take{structure_, rounded_, slabs_, inverse_factors_, from, to};
    device_.launch(teams_for(take), take);
    return cost_of(to);
  }

  double cost_of(const BundleEstimate& estimate) {
    const MeasureCost measure{structure_, estimate, cost_parts_};
    device_.launch(teams_for(measure), measure);
    const std::vector<float> parts = device_.read(cost_parts_, teams_for(measure));
    return std::accumulate(parts.begin(), parts.end(), 0.0,
                           [](double total, float part) { return total + static_cast<double>(part); });
  }

  Device& device_;
  const BundleLayout& layout_;
  BundleStructure structure_;
  BundleEstimate best_, trial_, spare_;
  RowPair* rows_;
  ViewProducts* products_;
  Slab* slabs_;
  Mat3* inverse_factors_;
  Tile *tiles_, *inverses_;
  double* solution_;
  float *rounded_, *cost_parts_;
};

}  // namespace

AdjustmentSummary BundleAdjuster::adjust(Bundle& bundle, const AdjustmentOptions& options) {
  constexpr float kFirstDamping = 1e-5F;
  constexpr float kLeastDamping = 1e-8F;  // About the rounding error of the reduced system.
  constexpr float kMostDamping = 10;
  constexpr float kCorrection = 100;  // The factor on the damping of a correcting step.
  constexpr float kLeastCorrection = 1e-4F;
  if (bundle.observations.empty()) return {};
  const BundleLayout layout(bundle, options.freedom);
  Carver counter(device_, nullptr);
  const Problem counted(device_, counter, bundle, options.freedom, layout);
  if (counter.bytes() > capacity_) {
    memory_.reset();
    capacity_ = counter.bytes() + std::min<std::size_t>(counter.bytes(), std::size_t{32} << 20);
    memory_ = device_.allocate(capacity_);
  }
  Carver memory(device_, memory_.get());
  Problem problem(device_, memory, bundle, options.freedom, layout);

  AdjustmentSummary summary{.initial_cost = problem.cost()};
  summary.final_cost = summary.initial_cost;
  for (float damping = kFirstDamping; summary.steps < options.max_steps && !summary.converged; ++summary.steps) {
    const double tolerance = static_cast<double>(options.tolerance) * summary.final_cost;
    double gain = summary.final_cost - problem.try_step(damping);
    // The cost has long, curved valleys, as of the focal length against the path's bend. A step along one ends up its
    // side, and a damped step from there falls back to its floor.
    const bool overshot = gain < -tolerance && std::isfinite(gain);
    if (overshot) gain = summary.final_cost - problem.correct_step(std::max(kCorrection * damping, kLeastCorrection));
    if (gain > 0) {
      problem.accept_step();
      summary.final_cost -= gain;
    }
    damping = gain > 0 ? std::max((overshot ? 1 : 0.1F) * damping, kLeastDamping) : 10 * damping;
    summary.converged = (std::abs(gain) <= tolerance && (gain > 0 || !overshot)) || damping > kMostDamping;
  }
  problem.read(bundle);
  Lens& lens = bundle.lens.camera.lens;
  if (options.freedom.lens[BundleLens::kK1].weight > 0) lens = lens.with_fold();
  return summary;
}

}  // namespace orrery
