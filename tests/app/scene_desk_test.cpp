// How the window's desk saves and opens scenes.
#include "formats/map_file.hpp"
#include "support/exhibit.hpp"
#include "support/offscreen.hpp"
#include "support/server.hpp"
#include "target/target_file.hpp"

namespace orrery::test {
namespace {

app::Picture view_now(Offscreen& window, const Sandbox& sandbox) {
  window.desk.screenshot(false);
  window.told("screenshot-1.png");
  app::Picture view = sandbox.read_image("screenshot-1.png");
  std::filesystem::remove(sandbox / "screenshot-1.png");
  return view;
}

void await_question(Offscreen& window, app::Question::Kind kind) {
  window.run_until([&] { return window.desk.question.has_value(); });
  CHECK(window.desk.question.value_or(app::Question{}).kind == kind);
}

}  // namespace

TEST_SUITE_BEGIN("program");

TEST_CASE("a scene that is saved during its solve gets that too, and opens solved with its clicks and placements") {
  const Sandbox sandbox;
  const std::vector<Rigid> poses = film_floor(sandbox);
  const std::string path = sandbox / "a.orrery";
  {
    Offscreen window(sandbox, {.source = sandbox / "in", .models = {sandbox / "tile.gltf"}}, true);
    app::Desk& desk = window.desk;
    desk.save_scene_as(sandbox / "early");
    CHECK_FALSE(has(window.told("early.orrery").text, "solve"));
    window.told("early.orrery, with its solve");
    window.play_to_the_end();
    CHECK_FALSE(desk.has_unsaved_changes());
    CHECK_FALSE(desk.loop.has_history());  // A solved clip may loop for days.
    desk.place_anchor(floor_pixel(poses.back()), false);
    desk.place_anchor({400, 250}, true);
    window.run_until([&] { return desk.loop.models().size() == 2; });
    desk.model().choice.placement = {{0.02F, 0, 0}, 0.5F, 0.1F, 0.4F};
    desk.loop.shadows = false;
    desk.playback.paused = true;
    desk.mark(false);
    sandbox.write("first.png", view_now(window, sandbox));

    desk.quit();
    await_question(window, app::Question::Kind::kSave);
    desk.save_scene(sandbox / "no folder/a.orrery");
    window.told("no folder");
    CHECK_FALSE(desk.quits);
    desk.quit();
    await_question(window, app::Question::Kind::kSave);
    sandbox.write("a.orrery", "old");
    desk.save_scene_as(path);
    await_question(window, app::Question::Kind::kReplace);
    CHECK(sandbox.read("a.orrery") == "old");
    desk.go_on();
    window.run_until([&] { return desk.quits; });
  }
  Offscreen window(sandbox, {.source = sandbox / "in/1.png"}, true);
  app::Desk& desk = window.desk;
  desk.open(path);
  window.run_until([&] { return desk.scene_path() == path; });
  CHECK(desk.loop.solved());
  CHECK_FALSE(desk.solving());
  CHECK(desk.in_point == poses.size() - 1);
  window.play_to_the_end();
  CHECK(find_colour(sandbox.read_image("first.png").view(), kMagenta).area > 500);
  CHECK(mean_difference(view_now(window, sandbox), sandbox.read_image("first.png")) < 0.01);
  CHECK_FALSE(desk.has_unsaved_changes());

  // Solved anew, the anchors keep their pixels, and their models stay theirs when a target is added.
  desk.open_target(sandbox / "target.png", 0.3F, true);
  window.run_until([&] { return desk.loop.first_anchor() == 1 && !desk.solving(); });
  CHECK(desk.loop.models()[2].choice.placement.size == 0.4F);
  const std::optional<Vec2> pixel = desk.loop.solved()->solution.frames[0].anchors.at(0).pixel;
  CHECK(norm(pixel.value_or(Vec2{}) - floor_pixel(poses[0])) < 2);
  desk.open(sandbox / "in/1.png", app::FileKind::kSource);
  await_question(window, app::Question::Kind::kSave);
  desk.go_on();
  window.run_until([&] { return desk.scene_path().empty(); });
}

TEST_CASE("a target that has no file is held in its scene, and a scene's stream waits for a yes") {
  const Sandbox sandbox;
  film_poster(sandbox, small_camera(), {facing(0.5F, 10, 0)});
  app::Setup setup = app::read_setup({.source = sandbox / "in/1.png"});
  setup.targets = {app::to_target(app::kMadeTargetName, mosaic(1), kPosterWidth), chessboard_target({9, 6, 0.025F}),
                   app::built_in_target(0.25F)};
  app::write_scene(sandbox / "a.orrery", setup);
  Offscreen window(sandbox, {.source = sandbox / "a.orrery"}, true);
  app::Desk& desk = window.desk;
  window.play_to_the_end();
  CHECK(window.state().state == TrackingState::kTarget);
  for (std::size_t i = 0; i < setup.targets.size(); ++i) {
    CHECK(desk.loop.setup().targets.at(i).rgba == setup.targets[i].rgba);
    CHECK(desk.loop.setup().targets.at(i).width_m == setup.targets[i].width_m);
  }

  sandbox.ffmpeg("-loop 1 -i in/1.png -frames:v 3 -pix_fmt yuv420p clip.ts");
  const Server server({kHttpOk + sandbox.read("clip.ts")});
  setup.source = "http://" + server.host + "/clip.ts";
  app::write_scene(sandbox / "far.orrery", setup);
  desk.open(sandbox / "far.orrery");
  await_question(window, app::Question::Kind::kNetwork);
  CHECK(server.clients == 0);
  desk.go_on();
  window.run_until([&] { return desk.loop.setup().source == setup.source; });
  CHECK(server.clients > 0);
  desk.quit();
  window.run_until([&] { return desk.quits; });
}

TEST_CASE("a live source's saved map outlasts a new target, starting again and the end of its history") {
  const Sandbox sandbox;
  const std::vector<Rigid> poses = film_floor(sandbox);
  sandbox.prepare(
      "mkfifo pipe; (ffmpeg -v error -y -i in/%d.png -pix_fmt yuv420p -f yuv4mpegpipe pipe &) >/dev/null 2>&1");
  sandbox.write("a.orrery", "old");
  Offscreen window(sandbox, {.source = sandbox / "pipe"}, true);
  app::Desk& desk = window.desk;
  window.run_until([&] { return desk.loop.tally().frames == 4; });
  desk.place_anchor(floor_pixel(poses[3]), false);
  window.play_to_the_end();
  desk.save_scene_as(sandbox / "a");
  await_question(window, app::Question::Kind::kReplace);
  desk.go_on();
  window.told("a.orrery, with its map");
  CHECK_FALSE(desk.has_unsaved_changes());
  const std::string map = app::read_scene(sandbox / "a.orrery").map;
  CHECK(app::parse_map(map, "").anchors.at(0));
  const auto saved_again = [&] {
    desk.save_scene(desk.scene_path());
    window.told("Saved");
    return app::read_scene(sandbox / "a.orrery").map;
  };
  desk.loop.forget_history();
  CHECK((saved_again() == map));
  window.told("nothing is added to its map");
  desk.start_again();
  CHECK((saved_again() == map));
  desk.add_markers("aruco:4x4_50:7:0.1");
  CHECK((saved_again() == map));
  CHECK(desk.loop.models().size() == 2);
  desk.forget_saved_map();
  window.run_until([&] { return desk.has_unsaved_changes(); });
  CHECK(saved_again().empty());
}

TEST_CASE("no click is lost to a quit that waits, to another source, or to the outputs of the command line") {
  const Sandbox sandbox;
  const std::vector<Rigid> poses = film_floor(sandbox);
  const std::string path = sandbox / "a.orrery";
  {
    Offscreen window(sandbox, {.source = sandbox / "in"}, true);
    app::Desk& desk = window.desk;
    window.run_until([&] { return desk.loop.tally().frames == 2; });
    desk.place_anchor({300, 200}, false);
    desk.open(sandbox / "in/1.png", app::FileKind::kSource);
    await_question(window, app::Question::Kind::kSave);
    desk.save_scene(path);
    desk.poll();
    desk.loop.shadows = false;
    await_question(window, app::Question::Kind::kSave);
    CHECK(desk.loop.setup().source == sandbox / "in");
  }
  Offscreen window(sandbox, {.source = path, .outputs = {.final_log = sandbox / "final.jsonl", .scene = path}}, true);
  app::Desk& desk = window.desk;
  window.play_to_the_end();
  desk.place_anchor({400, 250}, false);
  desk.open(sandbox / "in/1.png", app::FileKind::kSource);
  window.run_until([&] { return desk.scene_path().empty(); });
  desk.finish();
  CHECK(norm(sandbox.read_log("final.jsonl").back().anchor_pixels.at(0) - Vec2{400, 250}) < 0.5F);
  const app::SceneFile scene = app::read_scene(path);
  CHECK(scene.source.file == app::resolved(sandbox / "in"));
  CHECK(scene.anchors.at(0).pixel.x == 400);
}

TEST_SUITE_END();

}  // namespace orrery::test
