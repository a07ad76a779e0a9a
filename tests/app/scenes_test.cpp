// Scenes on the command line.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "formats/scene_file.hpp"
#include "session/scene.hpp"
#include "support/exhibit.hpp"
#include "support/server.hpp"

namespace orrery::test {
namespace {

void write_edited_scene(const Sandbox& sandbox, const std::string& name, const std::string& members) {
  sandbox.write(name, "{\"orrery_scene\": 1, " + members + "}");
}

void check_refused(const Sandbox& sandbox, const std::string& arguments, int status, const std::string& cause) {
  const Outcome outcome = sandbox.orrery(arguments);
  CHECK_MESSAGE(outcome.status == status, arguments);
  CHECK_MESSAGE(has(outcome.err, cause), outcome.err);
}

}  // namespace

TEST_SUITE_BEGIN("program");

TEST_CASE("a clip's scene is moved, and gives the same frames and exports without being solved again") {
  const Sandbox sandbox;
  const std::vector<Rigid> poses = film_floor(sandbox);
  const Vec2 pixel = floor_pixel(poses[10]);
  sandbox.prepare("mkdir -p show/scenes; mv tile.gltf square.bin show; ln -s show link");
  sandbox.ffmpeg("-framerate 30 -i in/%d.png -crf 12 -pix_fmt yuv420p show/walk.mp4");
  const auto outputs = [](const std::string& to) {
    return " --frames " + to + " --final-log " + to + ".jsonl --export-gltf " + to + ".gltf --export-colmap " + to +
           "-colmap";
  };
  const Outcome saved = sandbox.succeed(
      "link/walk.mp4 --model $PWD/show/tile.gltf --model-scale 1 --floor auto --anchor 10:" + std::to_string(pixel.x) +
      "," + std::to_string(pixel.y) + " --save-scene link/scenes/a.orrery" + outputs("first"));
  CHECK(has(saved.err, "a.orrery, with its solve"));
  CHECK(has(sandbox.read("show/scenes/a.orrery"), R"("file": "../walk.mp4")"));
  CHECK(has(sandbox.read("show/scenes/a.orrery"), R"("file": "../tile.gltf")"));

  sandbox.prepare("mv show 'else where'");
  const std::string scene = "'else where/scenes/a.orrery'";
  CHECK_FALSE(has(sandbox.succeed(scene + outputs("second")).err, "a second"));  // Of tracking's pace.
  CHECK(sandbox.read("second.jsonl") == sandbox.read("first.jsonl"));
  CHECK(sandbox.read("second.gltf") == sandbox.read("first.gltf"));
  CHECK(sandbox.shell("diff -r first second && diff -r first-colmap second-colmap").status == 0);
  CHECK(norm(find_colour(sandbox.read_image("second/000002.png").view(), kMagenta).centre - floor_pixel(poses[2])) < 3);

  // A loop has one pass, which is still drawn by the solve: the model is there before its anchor's frame.
  sandbox.succeed(scene + " --loop --max-frames 28 --frames looped");
  for (const char* frame : {"looped/000002.png", "looped/000026.png"})
    CHECK(mean_difference(sandbox.read_image(frame), sandbox.read_image("first/000002.png")) < 0.05);

  const std::string before = sandbox.read("else where/scenes/a.orrery");
  sandbox.prepare("cp 'else where/walk.mp4' renamed.mp4");
  CHECK_FALSE(has(sandbox.succeed(scene + " --source renamed.mp4 --trajectory path.tum").err, "is not used"));
  sandbox.succeed(scene + " --save-scene " + scene);
  CHECK(sandbox.read("else where/scenes/a.orrery") == before);
  check_refused(sandbox, "in --max-frames 3 --save-scene " + scene, 1, "so the earlier scene is kept");
  check_refused(sandbox, "in/1.png --anchor 5:1,1 --save-scene " + scene, 1, "--anchor names frame 5");
  CHECK(sandbox.read("else where/scenes/a.orrery") == before);
  CHECK(has(sandbox.succeed(scene + " --max-frames 12 --trajectory path.tum").err, "solved 12 of 12"));
  CHECK(has(sandbox.succeed(scene + " --seed 5 --trajectory path.tum").err, "a second"));
  check_refused(sandbox, scene + " --log " + scene + " --overwrite", 1, "it is an input");
  check_refused(sandbox, scene + " --anchor 0:1,1", 2, "--anchor cannot be given with a scene");
  check_refused(sandbox, "in --source in", 2, "no scene is named");
  check_refused(sandbox, "in --save-scene a.json", 2, "must end in .orrery");
  sandbox.write("mine.orrery", "notes");
  check_refused(sandbox, "in --save-scene mine.orrery", 1, "it is not a scene that Orrery wrote");

  sandbox.ffmpeg("-y -i renamed.mp4 -vf hflip -crf 12 'else where/walk.mp4'");
  const Outcome changed = sandbox.succeed(scene + " --final-log third.jsonl");
  CHECK(has(changed.err, "its solve is not used"));
  CHECK(sandbox.read_log("third.jsonl").back().world_from_camera.translation.x *
            sandbox.read_log("first.jsonl").back().world_from_camera.translation.x <
        0);
  sandbox.prepare("rm 'else where/tile.gltf'");
  check_refused(sandbox, scene, 1, "else where/tile.gltf: No such file");
}

TEST_CASE("a solve is not used once its scene names other markers") {
  const Sandbox sandbox;
  film_exhibit(sandbox, 2);
  sandbox.succeed("in --target aruco:4x4_50:0-9:0.1 --save-scene a.orrery");
  for (const auto& [markers, changed] : {std::pair{"4x4_50:0-9", false}, {"4x4_50:0-5", true}, {"4x4_100:0-9", true}}) {
    sandbox.prepare(fmt::format("sed '/checksum/d; s/4x4_50:0-9/{}/' a.orrery >b.orrery", markers));
    CHECK(has(sandbox.succeed("b.orrery --final-log -").err, "its solve is not used") == changed);
  }
}

TEST_CASE("nor once an image has changed far from its start") {
  const Sandbox sandbox;
  film_exhibit(sandbox, 2);
  sandbox.prepare("mkdir raw");
  sandbox.ffmpeg("-i in/%d.png raw/%d.bmp");
  sandbox.succeed("raw --save-scene a.orrery");
  CHECK_FALSE(has(sandbox.succeed("a.orrery --final-log -").err, "its solve is not used"));
  sandbox.prepare("printf changed | dd of=raw/2.bmp bs=1 seek=150000 conv=notrunc");
  CHECK(has(sandbox.succeed("a.orrery --final-log -").err, "its solve is not used"));
}

TEST_CASE("a solve that was stored with any version still places its anchor") {
  const Sandbox sandbox;
  std::string folder = ORRERY_STORED_FILES;
  SUBCASE("1") { folder += "/scene-version-1"; }
  SUBCASE("2") { folder += "/solution-version-2"; }
  const std::string scene = folder + "/clip.orrery";
  const Outcome outcome =
      sandbox.succeed(app::shell_word(scene) + " --final-log final.jsonl --frames out --export-depth depth");
  CHECK_FALSE(has(outcome.err, "is not used"));
  const std::vector<LogLine> log = sandbox.read_log("final.jsonl");
  const std::vector<LogLine> then = sandbox.read_log(folder + "/clip.jsonl");
  REQUIRE(log.size() == then.size());
  for (std::size_t i = 0; i < log.size(); ++i) {
    CHECK(log[i].state == "world");
    CHECK(norm(log[i].world_from_camera.translation - then[i].world_from_camera.translation) < 1e-5F);
    CHECK(norm(log[i].anchor_pixels.at(0) - then[i].anchor_pixels.at(0)) < 0.01F);
  }
}

TEST_CASE("a live source's scene keeps its anchor in a map, or by its pixel if the camera stood still") {
  const Sandbox sandbox;
  const std::vector<Rigid> poses = film_floor(sandbox);
  const Vec2 pixel = floor_pixel(poses[3]);
  const std::string rest =
      " --headless --backend $BACKEND --anchor 3:" + std::to_string(pixel.x) + "," + std::to_string(pixel.y);
  const Outcome piped = sandbox.shell("ffmpeg -v error -i in/%d.png -pix_fmt yuv420p -f yuv4mpegpipe - | orrery -" +
                                      rest + " --save-scene room.orrery");
  CHECK_MESSAGE(has(piped.err, "room.orrery, with its map"), piped.err);
  check_refused(sandbox, "room.orrery", 1, "room.orrery: the scene has no source");
  sandbox.prepare("mkdir back; for i in 1 2 3 4 5 6; do cp in/$((20 - i)).png back/$i.png; done");
  sandbox.succeed("room.orrery --source back --log back.jsonl");
  CHECK(norm(sandbox.read_log("back.jsonl").back().anchor_pixels.at(0) - floor_pixel(poses[13])) < 2);

  sandbox.ffmpeg("-i in/4.png -q:v 2 view.jpg");
  const std::string webcam = webcam_showing("view.jpg") + " orrery --max-frames 8 ";
  const Outcome still = sandbox.shell(webcam + "77 --size 640x360 --save-scene still.orrery" + rest);
  CHECK_MESSAGE(has(still.err, "is kept by its pixel"), still.err);
  REQUIRE(sandbox.shell(webcam + "still.orrery --headless --backend $BACKEND --log still.jsonl").status == 0);
  CHECK(norm(sandbox.read_log("still.jsonl").back().anchor_pixels.at(0) - pixel) < 0.5F);
}

TEST_CASE("a stranger's scene opens no network address unasked, and no pipe or device") {
  const Sandbox sandbox;
  film_poster(sandbox, small_camera(), {facing(0.5F, 0, 0)});
  sandbox.ffmpeg("-loop 1 -i in/1.png -frames:v 3 -pix_fmt yuv420p clip.ts");
  const Server server({kHttpOk + sandbox.read("clip.ts")});
  const std::string url = "http://" + server.host + "/clip.ts";
  sandbox.write("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + url + "\n#EXT-X-ENDLIST\n");
  sandbox.write("list.mp4", "ffconcat version 1.0\nfile " + url + "\n");
  nlohmann::json model = tiles_gltf({{{}, 1, kMagenta}});
  model["buffers"][0]["uri"] = url;
  sandbox.write("far.gltf", model.dump());
  sandbox.prepare("mkfifo pipe");
  const std::string local = R"("source": {"file": "in"}, )";
  for (const auto& [members, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"("source": {"stream": ")" + url + "\"}", "--allow-network opens that"},
           {R"("source": {"file": ")" + url + "\"}", "No such file"},
           {R"("source": {"file": "list.m3u8"})", "list.m3u8"},
           {R"("source": {"file": "list.mp4"})", "list.mp4"},
           {R"("source": {"file": "pipe"})", "pipe: it is not a file"},
           {R"("source": {"file": "/dev/zero"})", "zero: it is not a file"},
           {local + R"("mask": "pipe")", "pipe: it is not a file"},
           {fmt::format(R"({}"models": [{{"file": "{}"}}])", local, url), "No such file"},
           {local + R"("models": [{"file": "list.m3u8"}])", "list.m3u8"},
           {local + R"("models": [{"file": "far.gltf"}])", "far.gltf"},
           {local + R"("osc": "127.0.0.1:9")", "osc is not known"},
           {local + R"("targets": [{"markers": "aruco:none:1:1"}])", "a.orrery: its markers"},
           {local + R"("anchors": [{"x": 900, "y": 1}])", "outside the frame"}}) {
    write_edited_scene(sandbox, "a.orrery", members);
    check_refused(sandbox, "a.orrery --reconnect 0", 1, cause);
  }
  CHECK(server.clients == 0);
  write_edited_scene(sandbox, "a.orrery", R"("source": {"stream": ")" + url + "\"}");
  sandbox.succeed("a.orrery --allow-network --max-frames 1");
  CHECK(server.clients > 0);
}

TEST_CASE("a scene holds no password, and no name that it could not read again") {
  const Sandbox sandbox;
  app::Setup setup = app::read_setup({});
  for (const auto& [url, kept] :
       {std::pair{"rtsp://me:secret@cam:554/main?key=secret", "rtsp://cam:554/main"},
        {"rtsp://me:sec/ret@cam/main", ""},
        {"rtsp://a-long-name.example/Streaming/Channels/101", "rtsp://a-long-name.example/Streaming/Channels/101"},
        {"rtmp://cam/live/secret123456/a.ts", ""},
        {"rtsps://cam:7441/secretFromUnifi1", ""},
        {"http://cam/video?user=a@b&key=secret", ""},
        {"rtsp://cam/user=me&password=secret", ""}}) {
    setup.source = url;
    app::write_scene(sandbox / "a.orrery", setup);
    CHECK(app::read_scene(sandbox / "a.orrery").source.stream == kept);
    CHECK_FALSE(has(sandbox.read("a.orrery"), "secret"));
  }
  const std::string before = sandbox.read("a.orrery");
  setup.source = sandbox / "caf\xE9.mp4";
  CHECK_THROWS_WITH(app::write_scene(sandbox / "a.orrery", setup), doctest::Contains("its name is not UTF-8"));
  CHECK(sandbox.read("a.orrery") == before);
}

TEST_SUITE_END();

}  // namespace orrery::test
