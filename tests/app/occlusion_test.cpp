// Real things in front of a model, as the program draws them, and the depth that it exports.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "formats/calibration.hpp"
#include "support/models.hpp"

namespace orrery::test {
namespace {

constexpr float kDrawnSide = 0.2F;
constexpr Rgba kSkin = 0xFF7896D2;

/// Level with the poster, and so far out of it.
app::Board board_at(app::Picture picture, Vec2 corner, Vec2 size, float height) {
  return {std::move(picture), {corner.x, corner.y, -height}, {size.x, 0, 0}, {0, size.y, 0}};
}

app::Picture one_colour(Rgba colour) { return {2, 2, std::vector<Rgba>(4, colour)}; }
app::Board tile_board(float height) {
  return board_at(one_colour(kMagenta), {-kDrawnSide / 2, -kDrawnSide / 2}, {kDrawnSide, kDrawnSide}, height);
}
app::Board standing_post(app::Picture picture = mosaic(7, 120, 600)) {
  return board_at(std::move(picture), {0.02F, -0.15F}, {0.05F, 0.3F}, 0.12F);
}

bool is_magenta(Rgba colour) { return lesser(channel(colour, 0), channel(colour, 2)) - channel(colour, 1) > 140; }

/// Of a model's pixels.
struct Shares {
  float shown;   ///< Of those that nothing covers.
  float hidden;  ///< Of the others.
};

/// `whole` has all of the model, and `truth` what should show of it.
Shares shares_of(const app::Picture& drawn, const app::Picture& whole, const app::Picture& truth) {
  std::array<Vec2, 2> counts{};
  for (std::size_t i = 0; i < drawn.rgba.size(); ++i) {
    if (whole.rgba[i] != kMagenta && !is_magenta(whole.rgba[i])) continue;
    const bool shows = is_magenta(truth.rgba[i]);
    counts.at(shows ? 0 : 1) = counts.at(shows ? 0 : 1) + Vec2{is_magenta(drawn.rgba[i]) == shows ? 1.0F : 0.0F, 1};
  }
  REQUIRE(counts[0].y > 500);
  return {counts[0].x / counts[0].y, counts[1].y > 0 ? counts[1].x / counts[1].y : 1};
}

/// A clip in the folder `in`, and a magenta tile to draw over it.
struct TileClip {
  explicit TileClip(float tile_height, const Camera& camera = small_camera()) {
    sandbox.write("target.png", mosaic(1));
    sandbox.write("camera.yml", app::format_calibration(camera));
    write_model(sandbox, "tile.gltf", tiles_gltf({{{0, tile_height, 0}, kDrawnSide, kMagenta}}));
  }

  void add(const app::Picture& frame) { sandbox.write(fmt::format("in/{}.png", ++frames), frame); }

  void draw(const std::string& options) const {
    sandbox.succeed("in --model tile.gltf --model-scale 1 --frames out " + options);
  }

  app::Picture drawn(int frame) const { return sandbox.read_image(fmt::format("out/{:06}.png", frame)); }

  Sandbox sandbox;
  int frames = 0;
};

/// The camera walks round a post that stands before the poster.
struct PostClip : TileClip {
  static constexpr int kFrames = 10;
  static constexpr float kTileHeight = 0.02F;

  explicit PostClip(const Camera& own = small_camera(), float from = 0.55F)
      : TileClip(kTileHeight, own), camera(own), distance(from) {
    app::Film film = room_with({poster(mosaic(1)), standing_post()});
    for (int i = 0; i < kFrames; ++i) add(photograph(film, camera, pose(i)));
  }

  Rigid pose(int frame) const { return facing(distance, 1.3F * static_cast<float>(frame) - 6, 15); }

  Shares shares(int frame) const {
    app::Film whole({tile_board(kTileHeight)});
    app::Film truth({tile_board(kTileHeight), standing_post(one_colour(kGreen))});
    return shares_of(drawn(frame), photograph(whole, camera, pose(frame)), photograph(truth, camera, pose(frame)));
  }

  Camera camera;
  float distance;
};

/// The camera slides past things that stand still, and something passes behind the tile the other way.
struct PasserClip : TileClip {
  static constexpr int kFrames = 16;
  static constexpr float kSide = 0.6F;
  static constexpr float kTileHeight = 0.002F;

  explicit PasserClip(const std::vector<app::Board>& still) : TileClip(kTileHeight) {
    write_model(sandbox, "tile.gltf", tiles_gltf({{{0, kTileHeight, 0}, kSide, kMagenta}}));
    for (int i = 0; i < kFrames; ++i) {
      // It is 0.9 m away, has the parallax of 0.55 m, and bobs as a walker does.
      const auto frame = static_cast<float>(i);
      const Vec2 corner{0.34F - 0.0075F * frame, 0.003F * std::sin(0.5F * frame) - 0.25F};
      std::vector<app::Board> things = still;
      things.push_back(board_at(mosaic(7, 160, 500), corner, {0.16F, 0.5F}, -0.2F));
      app::Film film = room_with(std::move(things));
      add(photograph(film, small_camera(), pose(i)));
    }
  }

  static Rigid pose(int frame) { return {Mat3::identity(), {0.012F * static_cast<float>(frame) - 0.09F, 0, -0.7F}}; }

  float shown(int frame) const {
    app::Film tile({board_at(one_colour(kMagenta), {-kSide / 2, -kSide / 2}, {kSide, kSide}, kTileHeight)});
    const app::Picture whole = photograph(tile, small_camera(), pose(frame));
    return shares_of(drawn(frame), whole, whole).shown;
  }
};

/// Changes the columns from `left` up to `right`.
template <class Change>
app::Picture with_stripe(app::Picture picture, int left, int right, Change change) {
  for (int i = 0; i < std::ssize(picture.rgba); ++i) {
    if (i % picture.width >= left && i % picture.width < right) picture.rgba[i] = change(picture.rgba[i]);
  }
  return picture;
}

app::Picture with_hand(const app::Picture& picture, int left) {
  return with_stripe(picture, left, left + 50, [](Rgba) { return kSkin; });
}

}  // namespace

TEST_SUITE_BEGIN("depth");

TEST_CASE("a post hides a model and its shadow, from the first frame when solved, and live once the camera has moved") {
  const PostClip clip;
  clip.draw(kPosterOptions);
  for (const int frame : {0, 5, 9}) {
    CAPTURE(frame);
    CHECK(clip.shares(frame).shown > 0.96F);
    // The post is 30 pixels wide. The first frame has views to one side only, as a live one has.
    CHECK(clip.shares(frame).hidden > (frame == 0 ? 0.9F : 0.95F));
  }
  // The post is above the tile, so no shadow falls on it.
  const auto darkened = [&] {
    app::Film only({standing_post(one_colour(kGreen))});
    const app::Picture where = photograph(only, clip.camera, clip.pose(5));
    const app::Picture filmed = clip.sandbox.read_image("in/6.png");
    const app::Picture drawn = clip.drawn(5);
    int count = 0;
    for (std::size_t i = 0; i < where.rgba.size(); ++i)
      count += where.rgba[i] == kGreen && channel(filmed.rgba[i], 0) > channel(drawn.rgba[i], 0) + 10 ? 1 : 0;
    return count;
  };
  const int with_occlusion = darkened();

  clip.draw(std::string(kPosterOptions) + "--one-pass");
  CHECK(clip.shares(9).shown > 0.95F);
  CHECK(clip.shares(9).hidden > 0.9F);

  clip.draw(std::string(kPosterOptions) + "--one-pass --no-occlusion --max-frames 6");
  CHECK(clip.shares(5).shown > 0.99F);
  CHECK(clip.shares(5).hidden < 0.02F);
  CHECK(darkened() > 3 * with_occlusion + 50);
}

TEST_CASE("the edge of what hides a model is in its place through a barrel lens and a fisheye") {
  Camera barrel = small_camera();
  barrel.lens = Lens{-0.25F, 0.06F}.with_fold();
  for (const Camera& camera : {barrel, fisheye_camera()}) {
    const PostClip clip(camera, camera.lens.is_fisheye ? 0.33F : 0.5F);
    clip.draw(std::string(kPosterOptions) + "--track target");
    CHECK(clip.shares(5).shown > 0.95F);
    CHECK(clip.shares(5).hidden > 0.93F);
  }
}

TEST_CASE("what passes behind a model against the camera's way hides nothing, though it looks near") {
  const PasserClip clip({poster(mosaic(1))});
  for (const std::string passes : {"", "--one-pass"}) {
    clip.draw(kPosterOptions + passes);
    // Live, its bob amounts to a pixel of the grid only after half a step.
    for (int i = passes.empty() ? 6 : 9; i < PasserClip::kFrames; i += 3) {
      CAPTURE(passes);
      CAPTURE(i);
      CHECK(clip.shown(i) > 0.98F);
    }
  }
}

TEST_CASE("nor does it hide a model on a small target that is printed too tall, whose poses miss the room") {
  // The map needs something near that stands still, or it would take the bob for the camera's.
  const PasserClip clip({board_at(mosaic(9, 500, 500), {-0.4F, -0.25F}, {0.5F, 0.5F}, -0.001F),
                         board_at(mosaic(1), {-0.06F, -0.0465F}, {0.12F, 0.093F}, 0)});
  clip.draw("--camera camera.yml --target target.png:0.12");
  for (int i = 6; i < PasserClip::kFrames; i += 3) {
    CAPTURE(i);
    CHECK(clip.shown(i) > 0.98F);
  }
}

TEST_CASE("exported depth is along z, in metres by its scale, and replaces only its own kind") {
  const PostClip clip;
  const Sandbox& sandbox = clip.sandbox;
  const std::string options = std::string("in") + kPosterOptions + "--track target ";
  sandbox.succeed(options + "--export-depth depth");
  const nlohmann::json about = nlohmann::json::parse(sandbox.read("depth/depth.json"));
  CHECK(about["unit"] == "metres");
  sandbox.ffmpeg("-i depth/000004.png -f rawvideo -pix_fmt gray16le levels");
  const std::string levels = sandbox.read("levels");
  REQUIRE(levels.size() == 2 * 640 * 360);
  for (const Vec3 point : {Vec3{0.045F, 0.05F, -0.12F}, Vec3{-0.1F, -0.08F, 0}, Vec3{0.13F, 0.09F, 0}}) {
    const Vec3 seen = inverse(clip.pose(4)) * point;
    const Vec2 pixel = project_anyway(clip.camera, seen);
    std::uint16_t level = 0;
    std::memcpy(&level, &levels.at(sizeof(level) * (round_to_int(pixel.y) * 640 + round_to_int(pixel.x))),
                sizeof(level));
    CHECK(std::abs(about["scale"].get<float>() * static_cast<float>(level) / seen.z - 1) < 0.02F);
  }
  const std::string first = sandbox.read("depth/000000.png");
  CHECK(has(sandbox.orrery(options + "--frames depth").err, "it is not a frame that Orrery wrote"));
  CHECK(has(sandbox.orrery("in/1.png --export-depth depth").err, "no frame has any depth"));
  CHECK(sandbox.read("depth/000000.png") == first);
  sandbox.succeed(options + "--export-depth depth --one-pass --max-frames 1 --no-occlusion");
  CHECK(app::files_in(sandbox / "depth").size() == 2);
}

TEST_CASE("over a target a hand hides the model, and a shadow, a glare and a change of light do not") {
  TileClip clip(0.002F);
  const Rigid pose = facing(0.5F, 5, 20);
  app::Film film = room_with({poster(mosaic(1))});
  const app::Picture clear = photograph(film, small_camera(), pose);
  clip.add(clear);
  clip.add(with_hand(clear, 290));
  clip.add(with_stripe(clear, 280, 350, [](Rgba own) { return mix(own, pack_rgba(0, 0, 10), 130); }));
  clip.add(with_stripe(clear, 280, 350, [](Rgba own) { return mix(own, pack_rgba(255, 255, 255), 170); }));
  clip.add(with_stripe(clear, 0, 640, [](Rgba own) {
    return pack_rgba(channel(own, 0) * 4 / 5, channel(own, 1) * 3 / 5, channel(own, 2) * 2 / 5);
  }));
  clip.draw(std::string(kPosterOptions) + "--one-pass");
  app::Film tile({tile_board(0.002F)});
  const app::Picture whole = photograph(tile, small_camera(), pose);
  const Shares hand = shares_of(clip.drawn(1), whole, with_hand(whole, 290));
  CHECK(hand.shown > 0.98F);
  CHECK(hand.hidden > 0.95F);
  for (const int frame : {0, 2, 3, 4}) {
    CAPTURE(frame);
    CHECK(shares_of(clip.drawn(frame), whole, whole).shown > 0.99F);
  }
}

TEST_CASE("before a camera at rest, a hand hides a model on an anchor, and one that has left hides nothing") {
  TileClip clip(0);
  app::Film film(cube_room(2));
  const app::Picture clear = photograph(film, small_camera(), {turned(0, -30), {0, 1, 0}});
  // The hand is in the background that is first remembered.
  for (int i = 0; i < 38; ++i)
    clip.add(i < 13 ? with_hand(clear, 330) : (i < 35 ? clear : with_hand(clear, 200 + 30 * (i - 34))));
  clip.draw("--camera camera.yml --anchor 1:320,230 --one-pass");
  const app::Picture whole = clip.drawn(2);
  for (const int frame : {12, 13, 20, 34}) {
    CAPTURE(frame);
    CHECK(shares_of(clip.drawn(frame), whole, whole).shown > 0.99F);
  }
  const Shares hand = shares_of(clip.drawn(37), whole, with_hand(whole, 290));
  CHECK(hand.shown > 0.97F);
  CHECK(hand.hidden > 0.7F);
}

TEST_CASE("the room hides nothing of a model on a picture that is turned before a fixed camera") {
  constexpr int kFrames = 20;
  TileClip clip(0.002F);
  write_model(clip.sandbox, "tile.gltf", tiles_gltf({{{0, 0.002F, 0}, 0.45F, kMagenta}}));
  const Rigid camera{Mat3::identity(), {0, 0, -0.7F}};
  const auto pose = [](int frame) { return Rigid{turned(20 + 1.2F * static_cast<float>(frame)), {}}; };
  for (int i = 0; i < kFrames; ++i) {
    app::Film film = room_with({poster(mosaic(1), pose(i))});
    clip.add(photograph(film, small_camera(), camera));
  }
  clip.draw(std::string(kPosterOptions) + "--one-pass");
  app::Film tile({board_at(one_colour(kMagenta), {-0.225F, -0.225F}, {0.45F, 0.45F}, 0.002F)});
  for (int i = 4; i < kFrames; i += 3) {
    CAPTURE(i);
    const app::Picture whole = photograph(tile, small_camera(), inverse(pose(i)) * camera);
    CHECK(shares_of(clip.drawn(i), whole, whole).shown > 0.98F);
  }
}

TEST_SUITE_END();

}  // namespace orrery::test
