// A short film of a poster whose frames and poses are known, to be saved in other ways and played.
#pragma once

#include <doctest/doctest.h>

#include "support/program.hpp"

namespace orrery::test {

/// The frames are in/1.png, in/2.png ...
struct Footage {
  explicit Footage(int count = 11, const Camera& camera = small_camera()) {
    for (int i = 0; i < count; ++i) poses.push_back(facing(0.5F, 3 * static_cast<float>(i), 15));
    frames = film_poster(sandbox, camera, poses);
  }

  /// Runs `source` after `prefix`, and checks every frame's pose.
  std::vector<LogLine> track(const std::string& source, const std::string& prefix = "", bool moving = true) {
    INFO(source);
    const Outcome outcome = sandbox.shell(
        prefix + " orrery --headless --backend $BACKEND --model none --log log.jsonl " + source + kPosterOptions);
    messages = outcome.err;
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    std::vector<LogLine> log = sandbox.read_log("log.jsonl");
    for (const LogLine& line : log) {
      const Rigid& truth = poses.at(moving ? line.frame : 0);
      CHECK(line.state == "target");
      CHECK(degrees_between(line.world_from_camera.rotation, truth.rotation) < 0.5F);
      CHECK(norm(line.world_from_camera.translation - truth.translation) < 0.005F);
    }
    return log;
  }

  /// The same, and the first frame's picture too.
  std::vector<LogLine> check(const std::string& source, const std::string& prefix = "", bool moving = true) {
    INFO(source);
    std::vector<LogLine> log = track(source + " --frames out", prefix, moving);
    CHECK(mean_difference(sandbox.read_image("out/000000.png"), frames[0]) < 3.5);
    return log;
  }

  Sandbox sandbox;
  std::vector<Rigid> poses;
  std::vector<app::Picture> frames;
  std::string messages;  ///< Of the last run.
};

/// Of two frames.
struct ShortFootage : Footage {
  ShortFootage() : Footage(2) {}
};

}  // namespace orrery::test
