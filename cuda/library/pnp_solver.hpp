#pragma once

#include <cstring>
#include <span>
#include <utility>

#include "pose/conclude_pnp.hpp"

namespace orrery {

/// The pose and its covariance in the world's own frame and in doubles.
PnpResult to_result(const PnpOutcome& outcome, int matches);

/// Fetches a request from pinned memory. As the first kernel of a graph, it is done sooner than a copy before that
/// graph.
struct ReceiveRequest {
  static constexpr int kThreads = 256;
  static constexpr int kMostTeams = 128;
  struct alignas(16) [[gnu::may_alias]] Word {
    std::uint64_t low, high;
  };

  const Word* sent;  ///< The first word counts all of them.
  Word* received;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const auto words = static_cast<int>(sent->low);
    for (int first = team.index() * kThreads; first < words; first += team.count() * kThreads)
      team.for_each(lesser(kThreads, words - first), [&](int i) { received[first + i] = sent[first + i]; });
  }
};

/// The memory for solving one problem after another, each as one graph.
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
        ransac_(arena_, 1, capacity, &request_->camera, &request_->options, Refinement::kWide),
        mask_(arena_.make<std::uint8_t>(capacity)),
        outcome_(arena_.make_pinned<PnpOutcome>()) {}

  int capacity() const { return capacity_; }

  /// The arrays may be anywhere, and `mask` may be null.
  template <class Executor>
  PnpResult solve(Executor& executor, const Camera& camera, std::span<const Vec3d> points, const Vec2* pixels,
                  const RansacOptions& options, std::uint8_t* mask) {
    executor.wait();  // What the caller queued may still be writing its host memory.
    std::size_t bytes = sizeof(Request);
    const auto send = [&]<class T>(const T* values) {
      if (points.empty() || executor.holds(values)) return values;
      std::memcpy(sent_ + bytes, values, points.size() * sizeof(T));
      return reinterpret_cast<const T*>(received_ + std::exchange(bytes, bytes + points.size() * sizeof(T)));
    };
    const bool copies_mask = mask != nullptr && !executor.holds(mask);
    const GivenMatches matches{send(points.data()), send(pixels), static_cast<int>(points.size())};
    const Request request{words_for(bytes), matches, camera, options, copies_mask ? mask_ : mask};
    std::memcpy(sent_, &request, sizeof(Request));

    if (std::exchange(max_samples_, options.max_samples) != options.max_samples) executor.forget_replays();
    executor.replay(0, [&] {
      using Word = ReceiveRequest::Word;
      executor.launch(lesser(divide_up(2 * capacity_, ReceiveRequest::kThreads), ReceiveRequest::kMostTeams),
                      ReceiveRequest{reinterpret_cast<const Word*>(sent_), reinterpret_cast<Word*>(received_)});
      executor.launch(1, SurveyMatches{&request_->matches, finite_, layout_});
      executor.launch(divide_up(capacity_, FillMatchTable::kThreads),
                      FillMatchTable{&request_->matches, finite_, layout_, &request_->camera, ransac_.tables()});
      enqueue_search(executor, max_samples_);
    });
    executor.wait();
    PnpResult result = to_result(*outcome_, matches.count);
    // Padding, or a pixel that many points were matched to, may have outvoted a true pose.
    for (int i = 0; i < kMostRetries && outcome_->struck && result.samples < max_samples_; ++i) {
      const int drawn = result.samples;
      enqueue_search(executor, max_samples_ - drawn);
      executor.wait();
      if (outcome_->status == PnpStatus::kOk) result = to_result(*outcome_, matches.count);
      result.samples = drawn + outcome_->samples;
    }
    if (copies_mask) {
      executor.copy(mask, mask_, points.size());
      executor.wait();
    }
    return result;
  }

 private:
  static constexpr int kMostRetries = 3;

  template <class Executor>
  void enqueue_search(Executor& executor, int max_samples) const {
    ransac_.enqueue(executor, max_samples);
    executor.launch(1, ConcludePnp{&request_->matches, finite_, layout_, ransac_.batch(), &request_->mask, outcome_});
  }

  /// The points and the pixels follow it, if they come from the host.
  struct alignas(16) Request {
    std::uint64_t words;
    GivenMatches matches;
    Camera camera;
    RansacOptions options;
    std::uint8_t* mask;
  };

  static std::uint64_t words_for(std::size_t bytes) { return (bytes + 15) / sizeof(ReceiveRequest::Word); }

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
