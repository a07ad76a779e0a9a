// Saves a scene beside the loop, with a live source's map or a clip's solve. The tracker must not be reset or
// replaced until the file is first written.
#pragma once

#include "session/frame_loop.hpp"

namespace orrery::app {

class SceneSaver {
 public:
  /// Of a clip: nothing while it is still being solved, and null if there will be no solve to keep.
  using AwaitedSolve = std::function<std::optional<std::shared_ptr<const KeptSolve>>()>;

  /// A clip's scene is written at once, and again if its solve comes later.
  SceneSaver(FrameLoop& loop, std::string path, Setup setup, AwaitedSolve solve);

  const std::string& path() const { return path_; }
  /// As it is written.
  const Setup& setup() const { return setup_; }
  /// Between frames. Returns a line that describes the file, each time that has been written. After a throw it is done.
  std::optional<std::string> poll();
  bool done() const { return !wants_map_ && !written_.valid() && !solve_; }
  /// The file is written, but for that.
  bool awaits_solve() const { return solve_ && !written_.valid(); }

 private:
  /// In place of the anchors that it holds.
  void take_map();
  void write();

  FrameLoop& loop_;
  std::string path_;
  Setup setup_;
  AwaitedSolve solve_;
  bool wants_map_ = false;
  std::future<Solution> mapping_;
  std::future<std::string> written_;
};

}  // namespace orrery::app
