// What may replace a file that is already there.
#include <fmt/format.h>

#include "files/new_file.hpp"
#include "support/footage.hpp"
#include "support/models.hpp"
#include "support/walks.hpp"

namespace orrery::test {
namespace {

/// The names and checksums of all that is in it.
std::string contents_of(const Sandbox& sandbox, const std::string& path) {
  return sandbox.shell("find " + path + " -type f | sort | xargs -r md5sum").out;
}

/// The command must be refused before its work, and leave `path` as it was.
void check_kept(const Sandbox& sandbox, const std::string& command, const std::string& path) {
  const std::string before = contents_of(sandbox, path);
  const Outcome outcome = sandbox.shell(command);
  INFO(command, ": ", outcome.err);
  CHECK(outcome.status == 1);
  CHECK(outcome.err.starts_with("orrery: " + path));
  CHECK(outcome.err.ends_with("that Orrery wrote; --overwrite replaces it\n"));
  CHECK_FALSE(before.empty());
  CHECK(contents_of(sandbox, path) == before);
}

const std::string kRunOnPoster =
    std::string("orrery in --headless --backend $BACKEND --model none --panorama-width 256") + kPosterOptions;

}  // namespace

TEST_SUITE_BEGIN("faults");

TEST_CASE_FIXTURE(ShortFootage, "a user's file of the same type is refused, until --overwrite makes it Orrery's own") {
  sandbox.ffmpeg(
      "-i in/%d.png a.mp4 a.mov a.mkv a.webm a.avi a.ts -frames:v 1 a.jpg -frames:v 1 a.png -frames:v 1 b.png");
  write_model(sandbox, "a.gltf", tiles_gltf({{{}, 1, kBlue}}));
  sandbox.write("a.glb", "glTF of a user's");
  sandbox.write("a.jsonl", "{\"frame\": 0, \"label\": \"cat\"}\n");
  sandbox.write("a.tum", "1305031102.1758 1.3405 0.6266 1.6575 0.6574 0.6126 -0.2949 -0.3248\n");
  sandbox.write("a.yml",
                "%YAML:1.0\n---\nimage_width: 640\nimage_height: 480\ncamera_matrix: !!opencv-matrix\n  data: [ 500., "
                "0., 320., 0., 500., 240., 0., 0., 1. ]\n");
  for (const auto& [option, name] : {std::pair{"record", "a.mp4"},
                                     {"record", "a.mov"},
                                     {"record", "a.mkv"},
                                     {"record", "a.webm"},
                                     {"record", "a.avi"},
                                     {"record", "a.ts"},
                                     {"panorama", "a.jpg"},
                                     {"panorama", "a.png"},
                                     {"screenshot", "b.png"},
                                     {"export-gltf", "a.gltf"},
                                     {"export-gltf", "a.glb"},
                                     {"log", "a.jsonl"},
                                     {"trajectory", "a.tum"},
                                     {"save-camera", "a.yml"}}) {
    const std::string command = fmt::format("{} --{} {}", kRunOnPoster, option, name);
    check_kept(sandbox, command, name);
    CAPTURE(command);
    sandbox.prepare(fmt::format("{0} --overwrite\n{0}", command));
  }
}

TEST_CASE_FIXTURE(ShortFootage, "an output of another kind, and a user's edit of a recording, are not replaced") {
  sandbox.prepare(
      kRunOnPoster +
      "--log a.txt --trajectory b.txt --record view.mp4 --panorama a.png --screenshot b.png --save-camera a.yml");
  check_kept(sandbox, kRunOnPoster + "--screenshot a.png", "a.png");
  check_kept(sandbox, kRunOnPoster + "--panorama b.png", "b.png");
  sandbox.write("board.yml", sandbox.read("a.yml") + "avg_reprojection_error: 0.1760\n");
  check_kept(sandbox, kRunOnPoster + "--save-camera board.yml", "board.yml");
  for (const char* truth : {"1305031102.175304 1.3405 0.6266 1.6575 0.6574 0.6126 -0.2949 -0.3248\n",
                            "0.000000 0 0 0 0 0 0 1\n0.033333 0.0100 0.0020 0.0030 0.0000 0.0000 0.0000 1.0000\n"}) {
    sandbox.write("truth.txt", truth);
    check_kept(sandbox, kRunOnPoster + "--trajectory truth.txt", "truth.txt");
  }
  check_kept(sandbox, kRunOnPoster + "--trajectory a.txt", "a.txt");
  check_kept(sandbox, kRunOnPoster + "--save-camera b.txt", "b.txt");
  check_kept(sandbox, "orrery calibrate in --board 9x6:0.025 -o b.txt", "b.txt");
  sandbox.ffmpeg("-i view.mp4 -vf hflip edit.mp4");
  check_kept(sandbox, kRunOnPoster + "--record edit.mp4", "edit.mp4");
  std::filesystem::create_symlink("edit.mp4", sandbox / "link.mp4");
  CHECK(has(sandbox.shell(kRunOnPoster + "--record link.mp4").err, "--overwrite"));

  sandbox.write("sheet.pdf", "%PDF-1.4 A thesis");
  const std::string print = "orrery target target.png --print sheet.pdf";
  check_kept(sandbox, print, "sheet.pdf");
  sandbox.prepare(print + " --overwrite\n" + print);
}

TEST_CASE("a folder of frames is replaced whole or not at all, and its other files stay") {
  const Footage footage(4);
  const Sandbox& sandbox = footage.sandbox;
  sandbox.prepare(
      "mkdir out; ffmpeg -v error -i in/1.png out/000007.png; cp in/1.png out/20240131.png; echo mine >out/notes.txt");
  const std::string command = kRunOnPoster + "--frames out ";
  check_kept(sandbox, command, "out");
  sandbox.prepare(command + "--overwrite");
  CHECK(sandbox.shell("echo $(LC_ALL=C ls out)").out ==
        "000000.png 000001.png 000002.png 000003.png 20240131.png notes.txt\n");

  const std::string before = contents_of(sandbox, "out");
  sandbox.prepare(
      "mkdir plain; ffmpeg -v error -f lavfi -i color=gray:640x360:d=0.08 plain/%d.png; cp in/1.png plain/3.png");
  // Only the plain frames fit.
  CHECK(
      sandbox
          .shell("ulimit -f 40; MESA_SHADER_CACHE_DISABLE=true orrery plain --headless --backend $BACKEND --frames out")
          .status == 1);
  CHECK(contents_of(sandbox, "out") == before);

  sandbox.prepare(command + "--max-frames 2");
  CHECK(sandbox.shell("echo $(ls out)").out == "000000.png 000001.png 20240131.png notes.txt\n");
}

TEST_CASE("a COLMAP model is replaced whole or not at all") {
  const Sandbox sandbox;
  std::vector<Rigid> poses(24);
  for (int i = 0; i < 24; ++i) poses[i] = facing(0.7F, 24 * ramp(i, 0, 24) - 10, 15);
  film_poster(sandbox, small_camera(), poses);
  const std::string command = kRunOnPoster + "--export-colmap out ";
  sandbox.write("out/sparse/0/images.bin", "COLMAP's own");
  sandbox.write("out/database.db", "COLMAP's own");
  check_kept(sandbox, command, "out");
  sandbox.prepare(command + "--overwrite");
  CHECK(sandbox.shell("echo $(ls out/sparse/0)").out ==
        "cameras.bin cameras.txt images.bin images.txt points3D.bin points3D.txt\n");
  CHECK(sandbox.read("out/database.db") == "COLMAP's own");

  sandbox.prepare("cp out/images/000000.jpg out/images/000099.jpg");
  const std::string before = contents_of(sandbox, "out");
  CHECK(sandbox.shell("ulimit -f 8;" + command).status == 1);
  CHECK(sandbox.shell(command + "--max-frames 1").status == 1);
  CHECK(contents_of(sandbox, "out") == before);
  sandbox.prepare(command);
  CHECK_FALSE(std::filesystem::exists(sandbox / "out/images/000099.jpg"));
}

TEST_CASE("a set of files that cannot all take their names leaves the earlier set") {
  const Sandbox sandbox;
  for (const char* name : {"set/1", "set/3", "set/2/in the way"}) sandbox.write(name, "old");
  const std::string before = contents_of(sandbox, "set");
  {
    app::NewFileSet files({sandbox / "set/1", sandbox / "set/3"});
    for (const char* name : {"set/1", "set/2"}) files.write(sandbox / name, "new");
    CHECK_THROWS_WITH(files.commit(), doctest::Contains("set/2: cannot be written"));
  }
  CHECK(contents_of(sandbox, "set") == before);
}

TEST_CASE_FIXTURE(ShortFootage, "an empty result does not replace a full one, even with --overwrite") {
  sandbox.write("dark.png", app::Picture{640, 360, std::vector<Rgba>(std::size_t{640} * 360, pack_rgba(0, 0, 0))});
  const std::string outputs =
      " --trajectory out/path.tum --save-camera out/camera.yml --panorama out/all.jpg --export-gltf out/scene.glb";
  sandbox.prepare("mkdir out;" + kRunOnPoster + outputs);
  const std::string before = contents_of(sandbox, "out");
  const Outcome outcome = sandbox.orrery("dark.png --overwrite" + outputs);
  CHECK(outcome.status == 1);
  CHECK(has(outcome.err, "out/path.tum: no frame has a pose, so the earlier file is kept"));
  CHECK(contents_of(sandbox, "out") == before);
}

TEST_CASE("a camera at rest measures no focal length, and its guess replaces no calibration") {
  const Sandbox sandbox;
  film_poster(sandbox, small_camera(), {facing(0.5F, 0, 0)});
  sandbox.ffmpeg("-loop 1 -i in/1.png -vf noise=alls=4:allf=t -frames:v 20 still.mp4");
  CHECK(has(sandbox.succeed("still.mp4").err, "the focal length was only guessed"));
  sandbox.succeed("still.mp4 --fov 40 --max-frames 1 --save-camera saved.yml");
  const std::string saved = sandbox.read("saved.yml");
  CHECK(has(sandbox.orrery("still.mp4 --overwrite --save-camera saved.yml").err, "did not tell the focal length"));
  CHECK(sandbox.read("saved.yml") == saved);
}

TEST_SUITE_END();

}  // namespace orrery::test
