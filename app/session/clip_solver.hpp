// Tracks and solves a whole file on a thread of its own, while the window plays it.
#pragma once

#include <atomic>
#include <future>
#include <memory>

#include "session/inputs.hpp"
#include "session/solved_clip.hpp"

namespace orrery::app {

class ClipSolver {
 public:
  using Result = std::shared_future<std::shared_ptr<const SolvedClip>>;

  ClipSolver(const RunOptions& options, const Setup& setup);
  ClipSolver(const ClipSolver&) = delete;
  ClipSolver& operator=(const ClipSolver&) = delete;
  /// It cuts the work short, and waits for its end.
  ~ClipSolver();

  /// What is tracked by then is solved, with nothing that only refines.
  void hurry() { hurried_ = true; }

  /// From 0 to 1.
  float progress() const { return progress_; }
  const Result& result() const { return result_; }
  /// The result, for one who leaves its failure to another to report.
  std::shared_ptr<const SolvedClip> solved_or_null() const;

 private:
  std::shared_ptr<const SolvedClip> run(const RunOptions& options, const Setup& setup);

  std::atomic<float> progress_ = 0;
  std::atomic<bool> hurried_ = false, abandoned_ = false;
  Result result_;
};

}  // namespace orrery::app
