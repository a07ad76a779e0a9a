// Runs the program as a user would, in a folder of its own.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "files/files.hpp"
#include "files/shell.hpp"
#include "support/scenes.hpp"

namespace orrery::test {

struct Outcome {
  int status;
  std::string out, err;
};

inline bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// Asks again and again, for up to four minutes.
bool eventually(const std::function<bool()>& condition);

struct LogLine {
  int frame;
  double time;
  std::string state, backend, reason;
  bool has_pose;
  Rigid world_from_camera;
  std::vector<Vec2> corners;        ///< Of the first target, if any.
  std::vector<Vec2> anchor_pixels;  ///< Of those that are in the picture.
};

Rigid pose_from(Vec3 position, const Quaternion<float>& orientation);

/// A temporary folder.
class Sandbox {
 public:
  std::filesystem::path operator/(const std::string& name) const { return folder_ / name; }

  /// Runs bash in the folder. `orrery` is on the PATH, and $BACKEND names the back end under test.
  Outcome shell(const std::string& command) const;
  /// `orrery run --headless` on the back end under test, and under the validation layer.
  Outcome orrery(const std::string& arguments) const;
  /// The same, and the test stops unless it succeeds.
  Outcome succeed(const std::string& arguments) const;
  /// As `shell`, and the test stops unless every command succeeds.
  void prepare(const std::string& command) const;
  void ffmpeg(const std::string& arguments) const;
  void exiftool(const std::string& arguments) const;

  void write(const std::string& name, const std::string& text) const;
  void write(const std::string& name, const app::Picture& picture) const;
  std::string read(const std::string& name) const;
  app::Picture read_image(const std::string& name) const;
  app::Picture read_first_frame(const std::string& video) const;
  std::vector<LogLine> read_log(const std::string& name) const;

 private:
  app::TemporaryFolder folder_;
};

/// Writes target.png, camera.yml and in/1.png, in/2.png ... of a poster in a room, and returns the frames.
std::vector<app::Picture> film_poster(const Sandbox& sandbox, const Camera& camera,
                                      const std::vector<Rigid>& world_from_cameras);

/// The path of a library that is built with the tests, as a word of a shell's command.
inline std::string test_library(const std::string& name) {
  return "$(ls $BIN/lib" + name + ".so $BIN/../lib/lib" + name + ".so 2>/dev/null | head -n 1)";
}

/// Put before a command, this gives it a camera 77 that shows `file`.
inline std::string webcam_showing(const std::string& file) {
  return "LD_PRELOAD=" + test_library("fake_webcam") + " FAKE_WEBCAM=" + file;
}

/// Put before a command and the variables of failing_vulkan.cpp, this makes the program draw through that.
inline std::string with_failing_vulkan() {
  return "mkdir -p lib; ln -sf " + test_library("failing_vulkan") +
         " lib/libvulkan.so; LD_LIBRARY_PATH=$PWD/lib:$LD_LIBRARY_PATH ";
}

constexpr const char* kPosterOptions = " --camera camera.yml --target target.png:0.3 ";

/// Over all pixels and the three colours. The sizes must agree.
double mean_difference(const app::Picture& a, const app::Picture& b);

}  // namespace orrery::test
