// Photos and mosaics in the window.
#include "support/offscreen.hpp"

namespace orrery::test {

TEST_SUITE_BEGIN("program");

TEST_CASE("dropped photos are matched beside the loop, one can be left out, and the rest are saved") {
  const Sandbox sandbox;
  app::Film film = room_with({patch(kMagenta, turned(35) * Vec3{0, 0, 1}, 0.3F)});
  std::vector<std::string> paths;
  for (const int yaw : {0, 35, 70}) {
    paths.push_back(sandbox / ("photo" + std::to_string(yaw) + ".jpg"));
    sandbox.write(paths.back(), photograph(film, small_camera(), {turned(static_cast<float>(yaw)), {}}));
  }
  sandbox.write("stray.jpg", mosaic(1));
  Offscreen window(sandbox, {.source = paths[0]});
  app::Desk& desk = window.desk;
  window.drop(paths);
  window.run_until([&] { return desk.photo_draft && desk.photo_draft->progress(); });
  app::PhotoDraft& draft = *desk.photo_draft;
  const auto result = [&] {
    window.run_until([&] { return draft.can_save(); });
    return draft.result().value_or(app::PhotoDraft::Result{});
  };
  const int whole = result().preview.full_size.width;
  CHECK(std::abs(static_cast<float>(whole) / (140 * kDegree * small_camera().fx) - 1) < 0.02F);
  desk.screenshot(true);
  window.told("window-1.png");
  CHECK(find_colour(sandbox.read_image("window-1.png").view(), kMagenta).area > 500);

  window.drop({sandbox / "stray.jpg"});
  window.run_until([&] { return draft.choices.paths.size() == 4; });
  CHECK(has(result().reasons.at(3), "could not be matched"));
  draft.choices.left_out = {2};
  CHECK_FALSE(draft.can_save());
  CHECK(result().groups.at(0).photos.size() == 2);
  desk.save_photos();
  desk.close_photos();
  window.told("panorama-1.jpg");
  CHECK(std::abs(sandbox.read_image("panorama-1.jpg").width - whole * 105 / 140) < 12);

  sandbox.write("text.jpg", std::string("no image"));
  window.drop({paths[0], sandbox / "text.jpg"});
  window.run_until([&] { return desk.photo_draft && has(desk.photo_draft->failure(), "text.jpg: not an image"); });
  desk.photo_draft->choices.left_out = {1};
  window.run_until([&] { return desk.photo_draft->can_save(); });
}

TEST_CASE("a mosaic grows in the window, is saved, and starts again") {
  const Sandbox sandbox;
  sandbox.write("map.png", mosaic(5, 900, 300));
  sandbox.ffmpeg("-loop 1 -i map.png -vf 'crop=320:240:n*20:20' -frames:v 25 -pix_fmt yuv420p -crf 12 slide.mp4");
  Offscreen window(sandbox, {.source = sandbox / "slide.mp4", .track = app::TrackMode::kFlat});
  app::Desk& desk = window.desk;
  desk.settings.view = app::View::kPanorama;
  window.play_to_the_end();
  window.run_until([&] { return desk.mosaic_preview.preview().full_size.width > 2 * 320; });
  desk.saver.request(app::Export::kPanorama);
  window.told("panorama-1.jpg");
  CHECK(std::abs(sandbox.read_image("panorama-1.jpg").width - 800) < 6);
  desk.start_again();
  window.run_until([&] { return !desk.mosaic_preview.preview().picture; });
}

TEST_SUITE_END();

}  // namespace orrery::test
