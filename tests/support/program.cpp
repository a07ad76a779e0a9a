#include "support/program.hpp"

#include <doctest/doctest.h>
#include <sys/wait.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "files/files.hpp"
#include "formats/calibration.hpp"
#include "media/photo.hpp"
#include "support/environment.hpp"

namespace orrery::test {

namespace fs = std::filesystem;

bool eventually(const std::function<bool()>& condition) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 240s;  // A solve under ASan takes over a minute.
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(5ms);
  }
  return true;
}

Rigid pose_from(Vec3 position, const Quaternion<float>& orientation) {
  const Mat3 k = cross_matrix(orientation.xyz);
  return {Mat3::identity() + (2 * orientation.w) * k + 2.0F * (k * k), position};
}

Outcome Sandbox::shell(const std::string& command) const {
  // The program and the simulated camera are beside the tests.
  setenv("BIN", fs::read_symlink("/proc/self/exe").parent_path().c_str(), 1);
  setenv("SANDBOX", (folder_ / ".").c_str(), 1);
  write(".command", "PATH=$BIN:$PATH BACKEND=" + backend() +
                        " XDG_CONFIG_HOME=$PWD/config\nexport BACKEND XDG_CONFIG_HOME\n" + command);
  const int status = std::system("cd \"$SANDBOX\" && timeout 300 bash .command </dev/null >.out 2>.err");
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

Outcome Sandbox::orrery(const std::string& arguments) const {
  return shell("orrery run --headless --validate --backend $BACKEND " + arguments);
}

Outcome Sandbox::succeed(const std::string& arguments) const {
  Outcome outcome = orrery(arguments);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return outcome;
}

void Sandbox::prepare(const std::string& command) const {
  const Outcome outcome = shell("set -e\n" + command);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
}

void Sandbox::ffmpeg(const std::string& arguments) const { prepare("ffmpeg -v error -y " + arguments); }
void Sandbox::exiftool(const std::string& arguments) const { prepare("exiftool -q -overwrite_original " + arguments); }

void Sandbox::write(const std::string& name, const std::string& text) const {
  fs::create_directories((folder_ / name).parent_path());
  app::write_file(folder_ / name, text);
}

void Sandbox::write(const std::string& name, const app::Picture& picture) const {
  write(name, app::encode_image(picture.view(), app::image_type_of(name), app::Alpha::kDrop));
}

std::string Sandbox::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
  return text.str();
}

app::Picture Sandbox::read_image(const std::string& name) const { return app::read_image(folder_ / name); }

app::Picture Sandbox::read_first_frame(const std::string& video) const {
  ffmpeg("-i " + app::shell_word(video) + " -frames:v 1 .first.png");
  return read_image(".first.png");
}

std::vector<LogLine> Sandbox::read_log(const std::string& name) const {
  std::vector<LogLine> lines;
  std::istringstream text(read(name));
  for (std::string row; std::getline(text, row) && !text.eof();) {  // A line without its end is still being written.
    const nlohmann::json json = nlohmann::json::parse(row);
    LogLine& line = lines.emplace_back(LogLine{json.at("frame"),
                                               json.at("time"),
                                               json.at("state"),
                                               json.at("backend"),
                                               json.value("reason", ""),
                                               json.contains("position"),
                                               {},
                                               {}});
    if (line.has_pose) {
      const auto p = json.at("position").get<std::array<float, 3>>();
      const auto q = json.at("orientation").get<std::array<float, 4>>();
      line.world_from_camera = pose_from({p[0], p[1], p[2]}, {{q[0], q[1], q[2]}, q[3]});
    }
    for (const nlohmann::json& anchor : json.at("anchors")) {
      if (anchor.contains("pixel")) line.anchor_pixels.push_back({anchor.at("pixel").at(0), anchor.at("pixel").at(1)});
    }
    if (json.at("targets").empty()) continue;
    for (const nlohmann::json& corner : json.at("targets").at(0).at("corners"))
      line.corners.push_back({corner.at(0), corner.at(1)});
  }
  return lines;
}

std::vector<app::Picture> film_poster(const Sandbox& sandbox, const Camera& camera,
                                      const std::vector<Rigid>& world_from_cameras) {
  app::Film film = room_with({poster(mosaic(1))});
  sandbox.write("target.png", mosaic(1));
  sandbox.write("camera.yml", app::format_calibration(camera));
  std::vector<app::Picture> frames;
  for (const Rigid& pose : world_from_cameras) {
    frames.push_back(photograph(film, camera, pose));
    sandbox.write("in/" + std::to_string(frames.size()) + ".png", frames.back());
  }
  return frames;
}

double mean_difference(const app::Picture& a, const app::Picture& b) {
  REQUIRE(a.width == b.width);
  REQUIRE(a.height == b.height);
  double total = 0;
  for (std::size_t i = 0; i < a.rgba.size(); ++i) {
    for (int k = 0; k < 3; ++k) total += std::abs(channel(a.rgba[i], k) - channel(b.rgba[i], k));
  }
  return total / static_cast<double>(3 * a.rgba.size());
}

}  // namespace orrery::test
