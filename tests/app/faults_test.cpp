// Signals, full disks, lost devices and footage with nothing in it.
#include <fmt/format.h>

#include <algorithm>

#include "demo/demo.hpp"
#include "support/footage.hpp"
#include "support/models.hpp"

namespace orrery::test {
namespace {

std::ptrdiff_t lines_in(const std::string& text) { return std::ranges::count(text, '\n'); }

std::ptrdiff_t frames_in(const Sandbox& sandbox, const std::string& video) {
  return lines_in(sandbox.shell("ffmpeg -v error -i " + video + " -vsync 0 -f framecrc - | grep -v '^#'").out);
}

bool leaves_drafts(const Sandbox& sandbox) {
  return !sandbox.shell("find . -name '*.part' -o -name '*.old'").out.empty();
}

/// Put before a command.
std::string vulkan_failing(int after_drawings, int result) {
  return with_failing_vulkan() +
         fmt::format("FAILING_VULKAN_AFTER={} FAILING_VULKAN_RESULT={} ", after_drawings, result);
}

constexpr const char* kRunWithOutputs =
    "orrery in --headless --backend $BACKEND --record view.mp4 --log log.jsonl --trajectory path.tum --panorama "
    "panorama.jpg --panorama-width 1024 --overwrite";

}  // namespace

TEST_SUITE_BEGIN("faults");

TEST_CASE("Ctrl-C, SIGTERM and a hang-up end the run with its outputs whole, and only then replace old ones") {
  for (const char* signal : {"INT", "TERM", "HUP"}) {
    CAPTURE(std::string(signal));
    const Sandbox sandbox;
    sandbox.write("view.mp4", "old");
    const Outcome outcome = sandbox.shell(fmt::format(R"(
      env --default-signal=HUP orrery --headless --backend $BACKEND --log log.jsonl --record view.mp4 --overwrite \
        --panorama panorama.jpg --panorama-width 1024 --trajectory path.tum &
      until [ -s log.jsonl ] || ! kill -0 $!; do sleep 0.02; done
      cat view.mp4
      kill -{0} $!; kill -{0} $!
      wait $!)",
                                                      signal));
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    CHECK(outcome.out == "old");
    const std::ptrdiff_t frames = std::ssize(sandbox.read_log("log.jsonl"));
    CHECK(frames < app::kDemoFrames);
    CHECK(frames_in(sandbox, "view.mp4") == frames);
    CHECK(lines_in(sandbox.read("path.tum")) == frames);
    CHECK(sandbox.read_image("panorama.jpg").width > 200);
    CHECK_FALSE(leaves_drafts(sandbox));
  }
}

TEST_CASE("a file that does not fit is an error, the old one stays, and the other outputs are written") {
  const Footage footage(4);
  const Sandbox& sandbox = footage.sandbox;
  for (const auto& [option, name] : {std::pair{"--record", "view.mp4"},
                                     {"--record", "view.mkv"},
                                     {"--log", "log.jsonl"},
                                     {"--panorama-width 1024 --panorama", "panorama.png"},
                                     {"--export-gltf", "scene.glb"}}) {
    sandbox.write(name, "old");
    // The limit is 1 KiB. The messages go through a pipe, which it does not apply to.
    const Outcome outcome = sandbox.shell(fmt::format(
        "set -o pipefail; rm -f path.tum; (ulimit -f 1; MESA_SHADER_CACHE_DISABLE=true orrery in --headless --backend "
        "$BACKEND --overwrite --trajectory path.tum {} {} {}) 2>&1 | cat",
        option, name, kPosterOptions));
    INFO(outcome.out);
    CHECK(outcome.status == 1);
    CHECK(has(outcome.out, std::string("orrery: ") + name + ": "));
    CHECK(has(outcome.out, "File too large"));
    CHECK(sandbox.read(name) == "old");
    CHECK(lines_in(sandbox.read("path.tum")) >= 2);
    CHECK_FALSE(leaves_drafts(sandbox));
  }
  std::filesystem::create_symlink("/dev/full", sandbox / "full.mp4");
  CHECK(has(sandbox.orrery("in --record full.mp4").err, "full.mp4: the video could not be written (No space left"));
}

TEST_CASE("a new file keeps the old one's link and permissions") {
  namespace fs = std::filesystem;
  const Sandbox sandbox;
  sandbox.write("real/file", "old");
  fs::permissions(sandbox / "real/file", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real/file", sandbox / "link");
  app::write_file(sandbox / "link", "new");
  CHECK(sandbox.read("real/file") == "new");
  CHECK(fs::status(sandbox / "real/file").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  app::write_file(sandbox / std::string(255, 'a'), "long");
  CHECK_THROWS_WITH(app::require_writable(sandbox / std::string(256, 'a')), doctest::Contains("File name too long"));
  CHECK_THROWS_WITH(app::require_writable("/proc/new"), doctest::Contains("cannot be written"));
}

TEST_CASE_FIXTURE(ShortFootage, "no output overwrites an input that it reaches in another way") {
  nlohmann::json model = tiles_gltf({{{}, 1, kBlue}});
  add_texture(model, "target.png");
  write_model(sandbox, "model.gltf", model);
  sandbox.write("out/000000.png", frames[0]);
  sandbox.write("map/sparse/0/cameras.txt", "1 SIMPLE_PINHOLE 640 360 450 320 180");
  sandbox.ffmpeg("-i in/%d.png clip.mkv");
  for (const char* arguments :
       {"in --model model.gltf --panorama target.png", "out/000000.png --frames out", "- --record clip.mkv <clip.mkv",
        "file://$PWD/clip.mkv --record clip.mkv", "in --camera map/sparse/0/cameras.txt:1 --export-colmap map"}) {
    const Outcome outcome = sandbox.orrery(arguments);
    CHECK_MESSAGE((outcome.status == 1 && has(outcome.err, "would be overwritten")), arguments, outcome.err);
  }
}

TEST_CASE_FIXTURE(Footage, "a Vulkan device that is lost or out of memory ends the run, with what was done") {
  for (const auto& [result, message] : {std::pair{-4, "the Vulkan device was lost"},
                                        {-2, "the Vulkan device is out of memory"},
                                        {-1, "out of memory"}}) {
    const Outcome outcome = sandbox.shell(vulkan_failing(3, result) + kRunWithOutputs + kPosterOptions + "--one-pass");
    INFO(outcome.err);
    CHECK(outcome.status == 1);
    CHECK(has(outcome.err, std::string("\norrery: ") + message));
    CHECK(sandbox.read_log("log.jsonl").size() == 3);
    CHECK(lines_in(sandbox.read("path.tum")) == 3);
    CHECK(frames_in(sandbox, "view.mp4") == 3);
    CHECK(sandbox.read_image("panorama.jpg").width > 200);
  }
  // A second pass begins when all else is written.
  CHECK(sandbox.shell(vulkan_failing(3, -4) + kRunWithOutputs + kPosterOptions).status == 1);
  CHECK(sandbox.read_log("log.jsonl").size() == 11);
  CHECK(frames_in(sandbox, "view.mp4") == 3);
}

TEST_CASE_FIXTURE(ShortFootage, "a run that fails in its first frame leaves old outputs as they were") {
  for (const char* name : {"log.jsonl", "path.tum", "view.mp4"}) sandbox.write(name, "old");
  CHECK(sandbox.shell(vulkan_failing(0, -4) + kRunWithOutputs + " --one-pass").status == 1);
  for (const char* name : {"log.jsonl", "path.tum", "view.mp4"}) CHECK(sandbox.read(name) == "old");
  CHECK(sandbox.shell(vulkan_failing(0, -4) + "orrery in --headless --overwrite --record view.mp4").status == 1);
  CHECK(sandbox.read("view.mp4") == "old");
}

TEST_CASE("black, frozen and noisy video gives no NaN and no made-up pose") {
  const Sandbox sandbox;
  const auto play = [&](const std::string& filter) {
    sandbox.ffmpeg("-f lavfi -i \"" + filter + "\" -frames:v 12 -c:v ffv1 -pix_fmt yuv420p clip.mkv");
    std::filesystem::remove(sandbox / "camera.yml");
    sandbox.succeed("clip.mkv --log log.jsonl --trajectory path.tum --save-camera camera.yml");
    for (const char* name : {"log.jsonl", "path.tum", "camera.yml"})
      CHECK_FALSE((has(sandbox.read(name), "nan") || has(sandbox.read(name), "inf")));
    std::vector<LogLine> log = sandbox.read_log("log.jsonl");
    REQUIRE(log.size() == 12);
    return log;
  };
  for (const char* colour : {"black", "white"}) {
    CHECK(std::ranges::none_of(play(fmt::format("color={}:s=480x270", colour)), &LogLine::has_pose));
    CHECK(sandbox.read("path.tum").empty());
  }
  for (const char* noise :
       {"color=gray:s=480x270,noise=alls=100:allf=t+u", "color=black:s=480x270,noise=alls=15:allf=t",
        "color=gray:s=240x135,noise=alls=100:allf=t,scale=480:270"}) {
    CAPTURE(std::string(noise));
    CHECK(std::ranges::none_of(play(noise), &LogLine::has_pose));
    CHECK(sandbox.read("path.tum").empty());
  }
  sandbox.write("still.png", mosaic(2, 480, 270));
  for (const LogLine& line : play("movie=still.png,loop=-1:1,setpts=N")) {
    CHECK(line.state == "rotation");
    CHECK(degrees_between(line.world_from_camera.rotation, Mat3::identity()) < 0.001F);
    CHECK(norm(line.world_from_camera.translation) == 0);
  }
}

TEST_SUITE_END();

}  // namespace orrery::test
