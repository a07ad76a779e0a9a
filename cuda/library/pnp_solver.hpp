#pragma once

#include <cstring>
#include <span>
#include <utility>

#include "pose/conclude_pnp.hpp"

namespace orrery {

/// The pose and its covariance in the world's own frame and in doubles.
PnpResult to_result(const PnpOutcome& outcome, int matches);

/// The memory for solving one problem after another, each with one copy to the device and one graph.
class PnpSolver {
 public:
  PnpSolver(Device& device, int capacity)
      : capacity_(capacity),
        arena_(device),
        sent_(arena_.make_pinned<std::byte>(request_bytes(capacity))),
        received_(arena_.make<std::byte>(request_bytes(capacity))),
        request_(reinterpret_cast<Request*>(received_)),
        finite_(arena_.make<int>(capacity)),
        layout_(arena_.make<TableLayout>()),
        ransac_(arena_, 1, capacity, &request_->camera, &request_->options),
        mask_(arena_.make<std::uint8_t>(capacity)),
        outcome_(arena_.make_pinned<PnpOutcome>()) {}

  int capacity() const { return capacity_; }

  /// The arrays may be anywhere, and `mask` may be null.
  template <class Executor>
  PnpResult solve(Executor& executor, const Camera& camera, std::span<const Vec3d> points, const Vec2* pixels,
                  const RansacOptions& options, std::uint8_t* mask) {
    std::size_t bytes = sizeof(Request);
    const auto send = [&]<class T>(const T* values) {
      if (points.empty() || executor.holds(values)) return values;
      std::memcpy(sent_ + bytes, values, points.size() * sizeof(T));
      return reinterpret_cast<const T*>(received_ + std::exchange(bytes, bytes + points.size() * sizeof(T)));
    };
    const bool copies_mask = mask != nullptr && !executor.holds(mask);
    const Request request{{send(points.data()), send(pixels), static_cast<int>(points.size())},
                          camera,
                          options,
                          copies_mask ? mask_ : mask};
    std::memcpy(sent_, &request, sizeof(Request));
    executor.copy(received_, sent_, bytes);
    if (std::exchange(max_samples_, options.max_samples) != options.max_samples) executor.forget_replays();
    executor.replay(0, [&] {
      executor.launch(1, SurveyMatches{&request_->matches, finite_, layout_});
      executor.launch(divide_up(capacity_, FillMatchTable::kThreads),
                      FillMatchTable{&request_->matches, finite_, layout_, &request_->camera, ransac_.tables()});
      ransac_.enqueue(executor, max_samples_);
      executor.launch(1, ConcludePnp{&request_->matches, finite_, layout_, ransac_.batch(), &request_->mask, outcome_});
    });
    if (copies_mask) executor.copy(mask, mask_, points.size());
    executor.wait();
    return to_result(*outcome_, request.matches.count);
  }

 private:
  /// The points and the pixels follow it, if they come from the host.
  struct Request {
    GivenMatches matches;
    Camera camera;
    RansacOptions options;
    std::uint8_t* mask;
  };

  static std::size_t request_bytes(int matches) {
    return sizeof(Request) + static_cast<std::size_t>(matches) * (sizeof(Vec3d) + sizeof(Vec2));
  }

  int capacity_;
  int max_samples_ = 0;  ///< That the graph was recorded for.
  Arena arena_;
  std::byte* sent_;
  std::byte* received_;
  Request* request_;
  int* finite_;
  TableLayout* layout_;
  PnpRansac ransac_;
  std::uint8_t* mask_;
  PnpOutcome* outcome_;
};

}  // namespace orrery
