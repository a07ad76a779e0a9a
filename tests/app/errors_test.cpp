#include <doctest/doctest.h>

#include <algorithm>

#include "support/program.hpp"

namespace orrery::test {
namespace {

void check_refusal(const Outcome& outcome, int status, const std::string& start) {
  INFO(outcome.err);
  CHECK(outcome.status == status);
  CHECK(outcome.err.starts_with("orrery: " + start));
  CHECK(std::ranges::count(outcome.err, '\n') == 1);
  CHECK(outcome.out.empty());
}

}  // namespace

TEST_SUITE_BEGIN("errors");

TEST_CASE("a missing, empty or undecodable input gives one line with its name and the cause") {
  const Sandbox sandbox;
  for (const auto& [option, name, cause] : {std::tuple{"", "clip.mp4", "not a video or an image"},
                                            {"", "photo.jpg", "not an image"},
                                            {"", "notes.txt", "not a video or an image"},
                                            {"--target ", "poster.png", "not an image"},
                                            {"--model ", "thing.glb", "not a model"},
                                            {"--camera ", "lens.yml", "not a calibration"}}) {
    const std::string arguments = std::string("--log log.jsonl ") + option + name;
    check_refusal(sandbox.orrery(arguments), 1, name + std::string(": No such file or directory"));
    sandbox.write(name, "");
    check_refusal(sandbox.orrery(arguments), 1, name + std::string(": the file is empty"));
    std::string prose;
    while (prose.size() < 4000) prose += "These are only words.\n";
    sandbox.write(name, prose);
    check_refusal(sandbox.orrery(arguments), 1, name + std::string(": ") + cause);
  }
  CHECK_FALSE(std::filesystem::exists(sandbox / "log.jsonl"));
}

TEST_CASE("inputs that open, and are of no use") {
  const Sandbox sandbox;
  sandbox.write("folder/readme.txt", "no images");
  check_refusal(sandbox.orrery("folder"), 1, "folder: the folder holds no images");
  check_refusal(sandbox.orrery("--model folder"), 1, "folder: it is a folder");
  check_refusal(sandbox.orrery("78"), 1, "/dev/video78: there is no such camera");
  check_refusal(sandbox.orrery("-"), 1, "standard input: not a video or an image");
  sandbox.ffmpeg("-f lavfi -i sine=d=0.1 sound.wav");
  check_refusal(sandbox.orrery("sound.wav"), 1, "sound.wav: it holds no video");
  sandbox.write("whole.jpg", mosaic(1));
  sandbox.write("half.jpg", sandbox.read("whole.jpg").substr(0, 20000));
  check_refusal(sandbox.orrery("--target half.jpg"), 1, "half.jpg: it is damaged or cut short");
  sandbox.write("tiny.png", mosaic(1, 40, 30));
  check_refusal(sandbox.orrery("tiny.png"), 1, "tiny.png: it is 40x30");
  sandbox.write("plain.png", app::Picture{100, 100, std::vector<Rgba>(10000, kBlue)});
  check_refusal(sandbox.orrery("--target plain.png"), 1, "plain.png: too little detail to track");
  check_refusal(sandbox.shell("CUDA_VISIBLE_DEVICES= orrery --headless --backend cuda"), 1, "--backend cuda: ");
  check_refusal(sandbox.shell("env -u DISPLAY -u WAYLAND_DISPLAY orrery"), 1, "there is no display");
  check_refusal(sandbox.orrery("--frames out --vulkan-device abacus"), 1, "no usable Vulkan device");
}

TEST_CASE("what is past a limit is refused by its header alone") {
  const Sandbox sandbox;
  sandbox.write("small.jpg", mosaic(1, 64, 64));
  std::string jpeg = sandbox.read("small.jpg") + std::string(1 << 20, '\0');  // FFmpeg doubts a shorter one.
  for (const auto& [side, size] : {std::pair{"\x27\x10", "10000x10000"}, {"\xEA\x60", "60000x60000"}}) {
    sandbox.write("huge.jpg", jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, std::string(side) + side));
    for (const char* arguments : {"huge.jpg", "--target huge.jpg"})
      check_refusal(sandbox.orrery(arguments), 1, std::string("huge.jpg: it is ") + size + ", and each side must be");
  }
  sandbox.write("huge.y4m", "YUV4MPEG2 W9000 H9000 F25:1 C420\nFRAME\n");
  check_refusal(sandbox.orrery("huge.y4m"), 1, "huge.y4m: it is 9000x9000");
  sandbox.shell("truncate -s 3G huge; echo 1 SIMPLE_PINHOLE 64 64 64 32 32 >cameras.txt");
  check_refusal(sandbox.orrery("--camera huge"), 1, "huge: the file is larger than 16 MiB");
  check_refusal(sandbox.orrery("--model huge"), 1, "huge: the file is larger than 1024 MiB");
  CHECK(has(sandbox.shell("orrery pnp huge --camera cameras.txt").out, "the file is larger than 1024 MiB"));
  std::string targets;
  for (int i = 0; i < 17; ++i) targets += " --target huge";
  check_refusal(sandbox.orrery(targets), 2, "--target: at most 16");
}

TEST_CASE("a file's name stays text in JSON and on the terminal") {
  const Sandbox sandbox;
  sandbox.write("cameras.txt", "1 SIMPLE_PINHOLE 64 64 64 32 32");
  const Outcome outcome = sandbox.shell(R"(orrery pnp $'a"\\\n\e[2J\xff%s{}é' --camera cameras.txt --backend cpu)");
  CHECK(outcome.out.starts_with("{\"file\": \"a\\\"\\\\\\n\\u001b[2J\uFFFD%s{}é\", \"state\": \"failed\""));
  CHECK(outcome.err == "orrery: a\"\\  [2J\xff%s{}é: No such file or directory\n");
}

TEST_CASE("outputs are checked before the work, and nothing is overwritten") {
  const Sandbox sandbox;
  film_poster(sandbox, small_camera(), {facing(0.5F, 0, 0)});
  const std::string target = sandbox.read("target.png");
  check_refusal(sandbox.orrery(std::string("in --panorama ./target.png") + kPosterOptions), 1,
                "./target.png: it is an input");
  check_refusal(sandbox.orrery("in --frames in"), 1, "in: it is an input");
  check_refusal(sandbox.orrery("in --panorama in/1.png"), 1, "in/1.png: it is an input");
  check_refusal(sandbox.orrery("in --log same --trajectory same"), 1, "same: it is named for two outputs");
  check_refusal(sandbox.orrery("in --trajectory nowhere/path.tum"), 1, "nowhere/path.tum: cannot be written");
  CHECK(sandbox.read("target.png") == target);
  CHECK(sandbox.orrery("in --log /dev/full").err.ends_with("/dev/full: No space left on device\n"));
}

TEST_CASE("a failure on the way keeps what was done") {
  const Sandbox sandbox;
  film_poster(sandbox, small_camera(), {facing(0.5F, 0, 0), facing(0.5F, 1, 0)});
  sandbox.write("in/3.png", "These are only words.");
  const Outcome outcome = sandbox.orrery("in --trajectory path.tum --panorama panorama.jpg");
  CHECK(outcome.status == 1);
  CHECK(outcome.err.ends_with("in/3.png: not an image\n"));
  CHECK(std::ranges::count(sandbox.read("path.tum"), '\n') == 2);
  CHECK(sandbox.read_image("panorama.jpg").width > 500);
}

TEST_CASE("frames may change their size, but not their shape") {
  const Sandbox sandbox;
  const Outcome outcome = sandbox.shell(R"(
    for size in 320x180 640x360 180x180; do ffmpeg -v error -f lavfi -i testsrc=$size:d=0.2 -c:v libx264 -f h264 -; done >clip.h264
    orrery clip.h264 --headless --log -)");
  CHECK(outcome.status == 1);
  CHECK(std::ranges::count(outcome.out, '\n') == 10);
  CHECK(outcome.err.ends_with("clip.h264: its frames change shape, from 320x180 to 180x180\n"));
}

TEST_CASE("wrong usage has its own status") {
  const Sandbox sandbox;
  check_refusal(sandbox.orrery("--projection cube"), 2, "--projection: 'cube' is not one of sphere|cylinder|plane");
  check_refusal(sandbox.orrery("--fov nan"), 2, "--fov: 'nan' is not a number from 1 to 170");
  check_refusal(sandbox.orrery("--target poster.png:-1"), 2, "--target poster.png:-1: the width must be in metres");
  check_refusal(sandbox.orrery("--panorama out.gif"), 2, "out.gif: the name of a panorama must end in");
  check_refusal(sandbox.orrery("--record out.nothing"), 2, "out.nothing: the name of a video must end in");
  check_refusal(sandbox.orrery("--track target --panorama out.jpg"), 2, "--panorama needs the rotation");
  check_refusal(sandbox.orrery("--panorama-width 4000002"), 2,
                "--panorama-width: '4000002' is not a number from 64 to 4000000");
  CHECK(sandbox.shell("orrery --version").out.starts_with("orrery 0."));
  CHECK(sandbox.shell("orrery run --help").out.find("--panorama-width") != std::string::npos);
}

TEST_SUITE_END();

}  // namespace orrery::test
