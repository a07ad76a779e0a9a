// What the window's commands do, with its content drawn offscreen. So this also runs on cards that cannot present.
#include <doctest/doctest.h>

#include <algorithm>
#include <sstream>

#include "formats/calibration.hpp"
#include "support/chessboards.hpp"
#include "support/models.hpp"
#include "support/offscreen.hpp"
#include "support/walks.hpp"
#include "target/target_file.hpp"
#include "ui/status.hpp"

namespace orrery::test {
namespace {

app::Quad poster_corners(const Camera& camera, const Rigid& pose) {
  const auto corner = [&](float x, float y) {
    return project_anyway(camera, inverse(pose) * Vec3{x * kPosterWidth / 2, y * kPosterHeight / 2, 0});
  };
  return {corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)};
}

std::vector<TimedPose> read_trajectory(const std::string& text) {
  std::istringstream lines(text);
  std::vector<TimedPose> poses;
  for (std::array<float, 8> n{}; lines >> n[0] >> n[1] >> n[2] >> n[3] >> n[4] >> n[5] >> n[6] >> n[7];)
    poses.push_back({static_cast<double>(n[0]), pose_from({n[1], n[2], n[3]}, {{n[4], n[5], n[6]}, n[7]})});
  return poses;
}

}  // namespace

TEST_CASE("a rectangle's shape is measured from a slanted view, even with a wrong guess of the focal length" *
          doctest::test_suite("math")) {
  const app::Quad corners = poster_corners(small_camera(), facing(0.5F, 30, 35, 10));
  CHECK(std::abs(app::measure_aspect(small_camera(), 0, corners) - 0.75F) < 1e-3F);
  CHECK(std::abs(app::measure_aspect(with_focal_scale(small_camera(), 0.7F), 0, corners) - 0.75F) > 0.015F);
  CHECK(std::abs(app::measure_aspect(with_focal_scale(small_camera(), 0.7F), 0.3F, corners) - 0.75F) < 0.005F);
  CHECK(app::is_convex(corners));
  CHECK_FALSE(app::is_convex({corners[1], corners[0], corners[3], corners[2]}));
  CHECK_FALSE(app::is_convex({corners[0], corners[2], corners[1], corners[3]}));
}

TEST_CASE("the status says what is tracked and how well, or why nothing is and what to do" *
          doctest::test_suite("formats")) {
  const Calibration camera = to_calibration(small_camera());
  TrackingResult state{.state = TrackingState::kTarget, .world_target = 0, .inliers = 150, .camera = camera};
  CHECK(app::describe_tracking(state, 0.2F, "book.png", app::Footage::kBeingFilmed).headline ==
        "Tracking book.png: good");
  CHECK(app::describe_tracking(state, 0.2F, "book.png", app::Footage::kBeingFilmed).detail ==
        "150 patches agree, to 0.20 px");
  TrackingResult small = state;
  small.inliers = 12;
  small.targets = {{.seen = true}};
  CHECK(has(app::describe_tracking(small, 0.2F, "it", app::Footage::kBeingFilmed).headline, "weak"));
  small.targets[0].marker = 7;
  CHECK(has(app::describe_tracking(small, 0.2F, "it", app::Footage::kBeingFilmed).headline, "good"));
  state.inliers = 12;
  CHECK(app::describe_tracking(state, 0.2F, "", app::Footage::kBeingFilmed).headline ==
        "Tracking the built-in target: weak");
  CHECK(has(app::describe_tracking(state, 0.2F, "", app::Footage::kBeingFilmed).advice, "Come closer"));
  state = {.state = TrackingState::kRotation, .inliers = 150, .camera = camera};
  CHECK(has(app::describe_tracking(state, 0.2F, "book.png", app::Footage::kBeingFilmed).advice,
            "The target is not in view"));
  state = {.reason = LostReason::kNoDetail};
  CHECK(app::describe_tracking(state, 0.2F, "", app::Footage::kBeingFilmed).health == app::Status::Health::kBad);
  CHECK(has(app::describe_tracking(state, 0.2F, "", app::Footage::kBeingFilmed).advice, "Add light"));
  CHECK(has(app::describe_tracking(state, 0.2F, "", app::Footage::kRecorded).advice, "it is dark"));
  state = {.state = TrackingState::kRotation, .inliers = 100, .parallax = true, .map = {.tracked = true}};
  CHECK(has(app::describe_tracking(state, 0.2F, "", app::Footage::kBeingFilmed).advice, "Move sideways"));
  CHECK_FALSE(has(app::describe_tracking(state, 0.2F, "", app::Footage::kRecorded).advice, "Move"));
}

TEST_SUITE_BEGIN("program");

TEST_CASE(
    "a target is made through a lens from a slanted view, tracks at its true size, and opens again from its file") {
  const Sandbox sandbox;
  Camera camera = small_camera();
  camera.lens = wide_camera().lens;
  const std::vector<Rigid> poses{facing(0.45F, 20, 25), facing(0.5F, 12, 20), facing(0.55F, 5, 15)};
  film_poster(sandbox, camera, poses);
  Offscreen window(sandbox, {.source = sandbox / "in"});
  app::Desk& desk = window.desk;
  desk.playback.paused = true;
  desk.open(sandbox / "camera.yml");
  window.run_until([&] { return desk.loop.has_frame(); });
  CHECK(window.state().camera.fx == camera.fx);

  desk.begin_target();
  const app::Quad corners = poster_corners(camera, poses[0]);
  desk.target_draft = {{corners[0], corners[2], corners[1], corners[3]}, 30};
  desk.make_target();
  CHECK(window.told("crosses itself").kind == app::Notice::Kind::kError);
  REQUIRE(desk.drafting());
  desk.target_draft = {corners, 30};
  desk.make_target();
  window.run_until([&] { return !desk.drafting(); });
  CHECK(window.state().state == TrackingState::kTarget);
  desk.playback.toggle(desk.loop);
  window.play_to_the_end();
  CHECK(norm(window.state().world_from_camera.translation - poses[2].translation) < 0.003F);
  CHECK(desk.loop.shown().error_px > 0);
  CHECK(desk.loop.shown().error_px < 0.3F);

  desk.save_target();
  window.told("target-300mm-1.png");
  CHECK(app::width_in_name("a/target-300mm-1.png") == 0.3F);
  desk.forget_targets();
  window.run_until([&] { return window.state().state != TrackingState::kTarget; });
  desk.open_target(sandbox / "target-300mm-1.png", 0.3F);
  window.run_until([&] { return window.state().state == TrackingState::kTarget; });
  CHECK(norm(window.state().world_from_camera.translation - poses[2].translation) < 0.003F);
}

TEST_CASE("a picture that is opened as the model stays upright where the last one was") {
  const Sandbox sandbox;
  film_poster(sandbox, small_camera(), {facing(0.5F, 10, 10)});
  Offscreen window(sandbox, {.source = sandbox / "in", .uprights = {app::Upright::kFloor}});
  window.desk.open(sandbox / "target.png", app::FileKind::kModel);
  window.run_until([&] { return window.desk.model().choice.model->is_picture; });
  CHECK(window.desk.model().choice.upright == app::Upright::kFloor);
}

TEST_CASE("what cannot be opened or saved is told, and the run goes on as it was") {
  const Sandbox sandbox;
  film_poster(sandbox, small_camera(), {facing(0.5F, 10, 10), facing(0.5F, 11, 10)});
  for (const char* name : {"bad.mp4", "bad.glb", "bad.yml"}) sandbox.write(name, "nonsense");
  sandbox.write("plain.png", app::Picture{100, 100, std::vector<Rgba>(10000, kBlue)});
  Offscreen window(sandbox, {.source = sandbox / "in", .targets = {sandbox / "target.png"}});
  app::Desk& desk = window.desk;
  desk.playback.loops = true;
  for (const char* name : {"bad.mp4", "bad.glb", "bad.yml", "missing.mkv"}) {
    desk.open(sandbox / name);
    CHECK(window.told(name).kind == app::Notice::Kind::kError);
  }
  desk.open_target(sandbox / "plain.png", 0.2F);
  CHECK(window.told("plain.png").kind == app::Notice::Kind::kError);
  desk.settings.save_folder = sandbox / "gone";
  desk.screenshot(false);
  CHECK(window.told("screenshot-1.png").kind == app::Notice::Kind::kError);
  desk.saver.toggle_recording();
  CHECK(window.told("recording-1.mp4").kind == app::Notice::Kind::kError);
  const long frames = desk.loop.tally().frames;
  window.run_until([&] { return desk.loop.tally().frames > frames + 3; });
  CHECK(window.state().state == TrackingState::kTarget);
  CHECK_NOTHROW(desk.finish());
}

TEST_CASE("a chessboard's coverage fills, and its calibration is saved and used") {
  const Sandbox sandbox;
  const Camera truth{640, 360, 450, 452, 325, 176, 0, Lens{-0.25F, 0.07F}.with_fold()};
  for (int i = 0; const Rigid& pose : varied_poses(truth, 12, 0.5F))
    sandbox.write("in/" + std::to_string(i++) + ".png", photograph_board(truth, pose));
  Offscreen window(sandbox, {.source = sandbox / "in", .track = app::TrackMode::kTarget});
  app::Desk& desk = window.desk;
  window.play_to_the_end();
  desk.begin_calibration();
  desk.start_calibrator();
  std::vector<std::ptrdiff_t> cells;
  window.run_until([&] {
    if (desk.calibration_draft)
      cells.push_back(std::ranges::count(desk.calibration_draft->calibrator->progress().coverage.cells, true));
    return !desk.drafting();
  });
  CHECK(cells.front() == 0);
  CHECK(cells.back() > 300);
  CHECK(std::unique(cells.begin(), cells.end()) - cells.begin() > 6);
  window.told("Calibrated from");
  CHECK(std::abs(window.state().camera.fx / truth.fx - 1) < 0.005F);
  CHECK(app::read_calibration(sandbox / "camera-1.yml").fx == window.state().camera.fx);
}

TEST_CASE("what is saved beside the loop is as good as at the end of a run, and a seek repeats no pose") {
  constexpr int kFrames = 30;
  const Sandbox sandbox;
  std::vector<Rigid> poses(kFrames);
  for (int i = 0; i < kFrames; ++i)
    poses[i] = {turned(2 * static_cast<float>(i), -10), {0.015F * static_cast<float>(i), -0.1F, -0.7F}};
  film_poster(sandbox, small_camera(), poses);
  Offscreen window(
      sandbox,
      {.source = sandbox / "in", .camera = sandbox / "camera.yml", .targets = {(sandbox / "target.png:0.3").string()}});
  app::Desk& desk = window.desk;
  desk.saver.toggle_recording();
  window.run_until([&] { return desk.loop.tally().frames == kFrames - 3; });
  for (const app::Export kind : {app::Export::kGltf, app::Export::kColmap}) desk.saver.request(kind);
  window.play_to_the_end();
  desk.playback.step(desk.loop, true);
  window.run_until([&] { return desk.loop.tally().frames == kFrames + 1; });
  CHECK(desk.loop.time().seconds == doctest::Approx((kFrames - 2) / 30.0));
  desk.playback.seek(desk.loop, 0.1);
  desk.playback.step(desk.loop, false);
  window.run_until([&] { return desk.loop.tally().frames == kFrames + 3; });
  CHECK(desk.loop.time().seconds == doctest::Approx(4 / 30.0));
  desk.saver.request(app::Export::kTrajectory);
  desk.finish();

  const std::vector<TimedPose> path = read_trajectory(sandbox.read("trajectory-1.tum"));
  REQUIRE(path.size() == kFrames);
  for (int i = 0; i < kFrames; ++i) {
    CHECK(std::abs(path[i].time - i / 30.0) < 1e-5);
    CHECK(norm(path[i].world_from_camera.translation - poses[i].translation) < 0.01F);
  }
  CHECK(has(sandbox.read("scene-1.glb"), "\"points\""));
  CHECK(sandbox.read("colmap-1/sparse/0/points3D.txt").size() > 10'000);
  CHECK(sandbox.read_image("colmap-1/images/000000.jpg").width == 640);
  sandbox.succeed("recording-1.mp4 --track target --log log.jsonl");
  CHECK(sandbox.read_log("log.jsonl").size() == kFrames + 3);
}

TEST_CASE("a panorama that is saved beside the loop is the one that the command line gives") {
  const Sandbox sandbox;
  std::vector<Rigid> poses(12);
  for (int i = 0; i < 12; ++i) poses[i] = {turned(8 * static_cast<float>(i)), {0, 0, 1}};
  film_poster(sandbox, small_camera(), poses);
  sandbox.succeed("in --camera camera.yml --track rotation --panorama-width 1024 --panorama whole.png");
  Offscreen window(sandbox, {.source = sandbox / "in",
                             .camera = sandbox / "camera.yml",
                             .track = app::TrackMode::kRotation,
                             .panorama_width = 1024});
  window.run_until([&] { return window.desk.loop.tally().frames == 12; });
  window.desk.saver.request(app::Export::kPanorama);
  window.desk.start_again();  // It must not take the panorama with it.
  window.told("panorama-1.jpg");
  sandbox.ffmpeg("-i whole.png -q:v 2 -pix_fmt yuvj444p whole.jpg");
  CHECK(mean_difference(sandbox.read_image("panorama-1.jpg"), sandbox.read_image("whole.jpg")) < 3);
  CHECK(window.state().panorama.keyframes == 0);
}

TEST_CASE(
    "a clip is solved in the background, keeps that through a new target, and renders the chosen frames with sound") {
  constexpr int kFrames = 24;
  const Sandbox sandbox;
  std::vector<Rigid> poses(kFrames);
  for (int i = 0; i < kFrames; ++i) poses[i] = {turned(90, -28), {0, 1, 0.02F * static_cast<float>(i)}};
  film_poster(sandbox, small_camera(), poses);
  sandbox.ffmpeg("-framerate 30 -i in/%d.png -f lavfi -i sine=d=0.8 -crf 10 -pix_fmt yuv420p in.mp4");
  write_model(sandbox, "tile.gltf", tiles_gltf({{{}, 0.03F, kMagenta}}));
  Offscreen window(sandbox, {.source = sandbox / "in.mp4", .models = {sandbox / "tile.gltf"}, .model_scale = 1}, true);
  app::Desk& desk = window.desk;
  desk.playback.paused = true;
  CHECK(desk.solving());
  window.run_until([&] { return desk.loop.solved() != nullptr; });
  const auto go_to = [&](std::size_t frame) {
    desk.playback.seek(desk.loop, static_cast<double>(frame) / 30);
    window.run_until([&] { return desk.loop.solved_frame() == frame; });
  };
  const Vec3 point{1.4F, 2, 0.3F};
  const auto pixel_in = [&](int frame) { return project_anyway(small_camera(), inverse(poses.at(frame)) * point); };

  go_to(17);
  const std::optional<app::Surface> surface = desk.surface_at(pixel_in(17));
  CHECK((poses[17].rotation * surface.value_or(app::Surface{}).camera_from_anchor.rotation.column(2)).y > 0.99F);
  desk.place_anchor(pixel_in(17), false);
  desk.place_anchor({500, 60}, true);
  desk.mark(true);
  go_to(5);
  desk.mark(false);
  REQUIRE(desk.loop.models().size() == 2);
  desk.model().choice = {};
  CHECK(norm(project_anyway(desk.loop.shown_camera(), desk.loop.shown().contents[0].camera_from_target.translation) -
             pixel_in(5)) < 0.5F);
  desk.render_clip();
  window.told("render-1.mp4: 13 frames");
  sandbox.ffmpeg("-i render-1.mp4 -vsync 0 %d.png");
  for (const int frame : {5, 17})
    CHECK(norm(find_colour(sandbox.read_image(std::to_string(frame - 4) + ".png").view(), kMagenta).centre -
               pixel_in(frame)) < 0.7F);
  CHECK_FALSE(std::filesystem::exists(sandbox / "14.png"));
  const std::string sound =
      sandbox.shell("ffprobe -v error -select_streams a -show_entries stream=duration -of csv=p=0 render-1.mp4").out;
  CHECK(std::abs(std::stod(sound) - 13 / 30.0) < 0.05);

  desk.open_target(sandbox / "target.png", kPosterWidth);
  window.run_until([&] { return !desk.loop.setup().targets.empty(); });
  CHECK(desk.loop.solved_frame() == 5);
  CHECK(desk.loop.shown().contents[1].shown);
  window.run_until([&] { return !desk.solving(); });
  CHECK(norm(desk.loop.solved()->solution.frames.at(17).anchors.at(0).pixel.value_or(Vec2{}) - pixel_in(17)) < 0.1F);
}

TEST_CASE("a solve with the automatic anchor does not serve for a target") {
  const Sandbox sandbox;
  std::vector<Rigid> poses(12);
  for (int i = 0; i < 12; ++i) poses[i] = {turned(90, -28), {0, 1, 0.02F * static_cast<float>(i)}};
  film_poster(sandbox, small_camera(), poses);
  Offscreen window(sandbox, {.source = sandbox / "in"}, true);
  window.desk.playback.paused = true;
  window.run_until([&] { return window.desk.loop.solved() != nullptr; });
  window.desk.open_target(sandbox / "in/1.png", 0.3F);
  window.run_until([&] { return !window.desk.loop.setup().targets.empty() && window.desk.loop.solved() != nullptr; });
  CHECK(window.desk.loop.solved()->solution.frames.front().targets.at(0).seen);
}

TEST_CASE("clicks set the origin and the scale of a solved clip, and of all that is exported") {
  constexpr int kFrames = 24;
  const Sandbox sandbox;
  std::vector<Rigid> poses(kFrames);
  for (int i = 0; i < kFrames; ++i) poses[i] = {turned(90, -28), {0, 1, 0.02F * static_cast<float>(i)}};
  film_poster(sandbox, small_camera(), poses);
  Offscreen window(sandbox, {.source = sandbox / "in", .camera = sandbox / "camera.yml"}, true);
  app::Desk& desk = window.desk;
  desk.playback.paused = true;
  window.run_until([&] { return desk.loop.solved() != nullptr; });
  desk.begin_world();
  const auto click = [&](std::size_t frame, Vec3 point) {
    desk.playback.seek(desk.loop, static_cast<double>(frame) / 30);
    window.run_until([&] { return desk.loop.solved_frame() == frame; });
    desk.mark_world(project_anyway(small_camera(), inverse(poses.at(frame)) * point));
    window.run_until([] { return true; });
  };
  const Vec3 origin{1.4F, 2, 0.6F};
  desk.world_draft = {app::WorldDraft::Part::kOrigin};
  click(20, origin);
  desk.world_draft = {app::WorldDraft::Part::kScale};
  click(20, origin);
  click(20, origin);
  window.told("too close together");
  CHECK(desk.loop.world.scale.empty());
  click(20, origin);
  click(3, {1.4F, 2, -0.4F});
  desk.saver.request(app::Export::kTrajectory);
  desk.saver.request(app::Export::kBlender);
  window.told("shot-1.py: 24 frames, of which 24 have a pose");
  desk.finish();
  const std::vector<TimedPose> path = read_trajectory(sandbox.read("trajectory-1.tum"));
  REQUIRE(path.size() == kFrames);
  for (const int i : {0, kFrames - 1}) {
    CHECK(std::abs(path[i].world_from_camera.translation.y + 1) < 0.04F);
    CHECK(std::abs(norm(path[i].world_from_camera.translation) / norm(poses[i].translation - origin) - 1) < 0.04F);
  }
  CHECK(sandbox.read_image("shot-1_files/frames/000024.jpg").width == 640);
}

TEST_CASE("a click on a surface that has no landmarks takes its depth, live and in a solved clip") {
  constexpr int kFrames = 20;
  const Sandbox sandbox;
  const auto pose = [](int frame) { return Rigid{turned(0, -20), {0.02F * static_cast<float>(frame) - 0.2F, 1, 0}}; };
  const Vec3 on_board{0, 1.35F, 1};
  app::Film film = room_with({{mosaic(7, 300, 300), on_board - Vec3{0.1F, 0.1F, 0}, {0.2F, 0, 0}, {0, 0.2F, 0}}});
  app::Picture mask{640, 360, {}};
  for (int i = 0; i < 640 * 360; ++i) mask.rgba.push_back(std::abs(i / 640 - 175) < 60 ? pack_rgba(0, 0, 0) : ~Rgba{0});
  sandbox.write("mask.png", mask);
  sandbox.write("camera.yml", app::format_calibration(small_camera()));
  for (int i = 0; i < kFrames; ++i)
    sandbox.write("in/" + std::to_string(i) + ".png", photograph(film, small_camera(), pose(i)));
  const Vec3 seen = inverse(pose(kFrames - 1)) * on_board;
  const Vec2 pixel = project_anyway(small_camera(), seen);
  for (const bool solves : {false, true}) {
    CAPTURE(solves);
    Offscreen window(
        sandbox, {.source = sandbox / "in", .camera = sandbox / "camera.yml", .mask = sandbox / "mask.png"}, solves);
    app::Desk& desk = window.desk;
    desk.settings.view = app::View::kDepth;
    window.play_to_the_end();
    window.run_until([&] { return !solves || desk.loop.solved() != nullptr; });
    // The world's unit is told by the way that the camera came.
    const auto distance_of = [&](Vec3 in_camera) {
      const Rigid& last =
          solves ? desk.loop.solved()->solution.frames.back().world_from_camera : window.state().world_from_camera;
      return norm(in_camera) * 0.02F * (kFrames - 1) / norm(last.translation);
    };
    CHECK(distance_of(desk.surface_at(pixel).value_or(app::Surface{}).camera_from_anchor.translation) >
          1.3F * norm(seen));
    desk.place_anchor(pixel, false);
    window.run_until([] { return true; });
    const ContentPose& placed = desk.loop.shown().contents[0];
    CHECK(std::abs(distance_of(placed.unit * placed.camera_from_target.translation) / norm(seen) - 1) < 0.1F);
  }
}

TEST_SUITE_END();

}  // namespace orrery::test
