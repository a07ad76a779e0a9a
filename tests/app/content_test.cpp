// How content looks in dumped frames: glTF's deformation, alpha, textures, shadows and light; images and videos.
#include <doctest/doctest.h>

#include <algorithm>

#include "formats/calibration.hpp"
#include "formats/gltf_scene.hpp"
#include "media/model_file.hpp"
#include "media/video_player.hpp"
#include "model/pose.hpp"
#include "session/contents.hpp"
#include "support/models.hpp"
#include "support/targets.hpp"

namespace orrery::test {
namespace {

using Json = nlohmann::json;

const Rgba kWhite = pack_rgba(255, 255, 255);
const Rgba kRed = pack_rgba(255, 0, 0);

/// The poster, filmed three times from one place.
class Studio {
 public:
  void draw(const Json& model, const std::string& options = "--no-shadow", int frame = 0) {
    write_model(sandbox, "model.gltf", model);
    draw_file("model.gltf --model-scale 1 " + options, frame);
  }

  /// Returns what was said.
  std::string draw_file(const std::string& file_and_options, int frame = 0) {
    const Outcome outcome = sandbox.succeed("in --frames out --max-frames " + std::to_string(frame + 1) +
                                            kPosterOptions + "--model " + file_and_options);
    drawn = sandbox.read_image("out/00000" + std::to_string(frame) + ".png");
    return outcome.err;
  }

  /// The same, and the model that an export holds must look just like it.
  void draw_and_export(const Json& model, const std::string& options = "--no-shadow", int frame = 0) {
    draw(model, options + " --export-blender shot.py", frame);
    sandbox.succeed("in --model shot_files/target-0.glb --model-scale 1 --frames again --max-frames " +
                    std::to_string(frame + 1) + kPosterOptions + (has(options, "--no-shadow") ? "--no-shadow" : ""));
    CHECK(mean_difference(sandbox.read_image("again/00000" + std::to_string(frame) + ".png"), drawn) < 0.01);
  }

  Vec2 pixel(Vec3 point) const { return pixel_of(small_camera(), pose, point); }
  Rgba at(Vec3 point) const { return colour_at(drawn, pixel(point)); }
  Rgba video_at(Vec3 point) const { return colour_at(video, pixel(point)); }

  /// A level rectangle of that colour: its corners are there, and nothing just beyond them.
  void check_rectangle(Rgba colour, Vec3 centre, Vec2 half) const {
    constexpr float kMargin = 0.005F;
    for (const Vec2 side : {Vec2{-1, -1}, Vec2{1, -1}, Vec2{1, 1}, Vec2{-1, 1}}) {
      const Vec3 corner = centre + Vec3{side.x * (half.x - kMargin), 0, side.y * (half.y - kMargin)};
      CHECK(at(corner) == colour);
      for (const Vec3 out : {Vec3{2 * kMargin * side.x, 0, 0}, Vec3{0, 0, 2 * kMargin * side.y}})
        CHECK(at(corner + out) == video_at(corner + out));
    }
  }

  int add(Json& model, const std::string& type, const std::vector<float>& numbers) const {
    return add_accessor(sandbox, model, type, numbers);
  }

  /// Of one texel, for the mesh's first coordinates.
  Json texture(Json& model, Rgba colour) const {
    const std::size_t index = model["textures"].size();
    model["images"][index]["uri"] = std::to_string(index) + ".png";
    sandbox.write(std::to_string(index) + ".png", app::Picture{1, 1, {colour}});
    model["textures"][index]["source"] = index;
    return {{"index", index}};
  }

  Sandbox sandbox;
  Rigid pose = facing(0.5F, 0, 20);
  app::Picture video = film_poster(sandbox, small_camera(), {pose, pose, pose}).front();
  app::Picture drawn;
};

Json& attributes_of(Json& model) { return model["meshes"][0]["primitives"][0]["attributes"]; }
Json& surface_of(Json& model, int material = 0) { return model["materials"][material]["pbrMetallicRoughness"]; }

/// White, and not unlit.
Json lit_tile(Vec3 centre, float side, float metallic, float roughness) {
  Json model = tiles_gltf({{centre, side, kWhite}});
  model["materials"][0].erase("extensions");
  surface_of(model).update({{"metallicFactor", metallic}, {"roughnessFactor", roughness}});
  attributes_of(model)["TEXCOORD_0"] = 3;
  return model;
}

int difference(Rgba a, Rgba b) {
  return std::max({std::abs(channel(a, 0) - channel(b, 0)), std::abs(channel(a, 1) - channel(b, 1)),
                   std::abs(channel(a, 2) - channel(b, 2))});
}

/// A poster at the origin of a room whose walls have one colour, but for the one on the right.
void film_room(const Sandbox& sandbox, Rgba walls, Rgba right, const std::vector<Rigid>& poses) {
  std::vector<app::Board> boards = cube_room(2);
  for (std::size_t i = 0; i < boards.size(); ++i) {
    for (Rgba& texel : boards[i].picture.rgba) texel = mix(i == 1 ? right : walls, texel, 50);
  }
  boards.push_back(poster(mosaic(1)));
  app::Film film(std::move(boards));
  for (std::size_t i = 0; i < poses.size(); ++i)
    sandbox.write("in/" + std::to_string(i + 1) + ".png", photograph(film, small_camera(), poses[i]));
}

/// Frame n has the red level 20 n + 20. Its right half is transparent, if the format allows that.
void write_counting_video(const Sandbox& sandbox, int rate, int frames, const std::string& output) {
  sandbox.ffmpeg("-f lavfi -i \"nullsrc=s=32x16:r=" + std::to_string(rate) + ",trim=end_frame=" +
                 std::to_string(frames) + ",format=gbrap,geq=r=20*N+20:g=0:b=0:a='255*lt(X,16)'\" " + output);
}

int counted_frame(Rgba colour) { return (channel(colour, 0) - 10) / 20; }

/// On a target of 0.4 by 0.2 m.
void check_box(const app::ModelChoice& choice, const app::Placement& placement, glm::vec3 low, glm::vec3 high) {
  app::PlacedModel placed(choice, {0.4F, 0.2F});
  placed.choice.placement = placement;
  const render::Box box = render::pose_model(*choice.model, placed.content({}).target_from_model, 0, 0).box;
  CHECK(glm::distance(box.low, low) < 1e-5F);
  CHECK(glm::distance(box.high, high) < 1e-5F);
}

}  // namespace

TEST_SUITE_BEGIN("program");

TEST_CASE_FIXTURE(Studio, "a skin follows its joints by their weights, in the animation that is chosen") {
  Json model = tiles_gltf({{{5, 5, 5}, 3, kMagenta}});  // A skinned mesh's own node does not count.
  model["nodes"][0]["skin"] = 0;
  model["nodes"][1] = {{"scale", {0.1, 0.1, 0.1}}, {"translation", {-0.05, 0.01, 0}}, {"children", {2}}};
  model["nodes"][2] = {{"translation", {0.5, 0, 0}}};
  model["scenes"][0]["nodes"] = {0, 1};
  model["skins"][0]["joints"] = {1, 2};
  model["skins"][0]["inverseBindMatrices"] = add(model, "MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0,     0, 0, 1,
                                                                 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -0.5F, 0, 0, 1});
  // The left edge is the first joint's. The right one is three quarters the second's.
  attributes_of(model)["JOINTS_0"] =
      add_accessor<std::uint8_t>(sandbox, model, "VEC4", {0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1});
  attributes_of(model)["WEIGHTS_0"] =
      add(model, "VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 0.25F, 0.75F, 0, 0, 0.25F, 0, 0, 0.75F});
  add_animation(model, "Shrink", 2, "translation", add(model, "VEC3", {0.5F, 0, 0, -0.5F, 0, 0}));
  add_animation(model, "Stretch", 2, "translation", add(model, "VEC3", {0.5F, 0, 0, 3.5F, 0, 0}));
  draw(model, "--no-shadow --animation Stretch", 2);
  check_rectangle(kMagenta, {0.025F, 0.01F, 0}, {0.125F, 0.05F});
  draw(model, "--no-shadow", 2);
  check_rectangle(kMagenta, {-0.075F, 0.01F, 0}, {0.025F, 0.05F});
  draw_and_export(model, "--no-shadow --animation none", 2);
  check_rectangle(kMagenta, {-0.05F, 0.01F, 0}, {0.05F, 0.05F});
  const Outcome refused = sandbox.orrery("in --model model.gltf --animation Run");
  CHECK(refused.status == 2);
  CHECK(has(refused.err, "'Run' is not one of Shrink, Stretch, none"));
}

TEST_CASE_FIXTURE(Studio, "morph targets add up by their weights") {
  // A tile comes first, so that the morphed one's vertices are not the model's first.
  Json model = tiles_gltf({{{0, 0, 0.11F}, 0.01F, kGreen}, {{}, 0.1F, kMagenta}});
  const int widen = add(model, "VEC3", {0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0});
  const int raise = add(model, "VEC3", {0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0});
  model["meshes"][1]["primitives"][0]["targets"] = {{{"POSITION", widen}}, {{"POSITION", raise}}};
  model["meshes"][1]["weights"] = {-0.5, 0.2};
  draw(model);
  check_rectangle(kMagenta, {-0.025F, 0.02F, 0}, {0.025F, 0.05F});
  add_animation(model, "", 1, "weights", add(model, "SCALAR", {0, 0, 1.5F, 0.9F}));
  draw_and_export(model, "--no-shadow", 2);
  check_rectangle(kMagenta, {0.05F, 0.06F, 0}, {0.1F, 0.05F});
}

TEST_CASE_FIXTURE(Studio,
                  "nodes turn their children, a mirrored face still shows, and a face that is turned away does not") {
  Json model = tiles_gltf({{{0.1F, 0, 0}, 0.03F, kMagenta},
                           {{-0.1F, 0, 0}, 0.03F, kGreen},
                           {{0, 0, 0.05F}, 0.03F, kBlue},
                           {{0.1F, 0, 0.05F}, 0.03F, kRed}});
  model["nodes"][4] = {{"rotation", {0, std::sqrt(0.5), 0, std::sqrt(0.5)}}, {"children", {5}}};  // From +X to -Z.
  model["nodes"][5] = {{"matrix", {0.5, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.02, 0.03, 0, 1}}, {"children", {0}}};
  model["scenes"][0]["nodes"][0] = 4;
  model["nodes"][1]["scale"][0] = -0.03;
  model["nodes"][2]["rotation"] = model["nodes"][3]["rotation"] = {1, 0, 0, 0};
  model["materials"][3]["doubleSided"] = true;
  draw(model);
  check_rectangle(kMagenta, {0, 0.03F, -0.07F}, {0.015F, 0.0075F});
  CHECK(at({-0.1F, 0, 0}) == kGreen);
  CHECK(at({0, 0, 0.05F}) == video_at({0, 0, 0.05F}));
  CHECK(at({0.1F, 0, 0.05F}) == kRed);
}

TEST_CASE_FIXTURE(Studio, "alpha is ignored, cuts out or blends, and blended parts go from far to near") {
  const auto place = [](float x, float height = 0) { return Vec3{x, height, 0}; };
  Json model = tiles_gltf({{place(-0.12F), 0.05F, kGreen},
                           {place(-0.06F), 0.05F, kGreen},
                           {place(0), 0.05F, kGreen},
                           {place(0.06F), 0.05F, kGreen},
                           {place(0.12F, 0.004F), 0.05F, kRed},
                           {place(0.12F), 0.05F, kBlue}});
  for (int i = 0;
       const auto& [mode, alpha] :
       {std::pair{"OPAQUE", 0.1}, {"MASK", 0.45}, {"MASK", 0.55}, {"BLEND", 0.25}, {"BLEND", 0.5}, {"BLEND", 0.5}}) {
    model["materials"][i]["alphaMode"] = mode;
    surface_of(model, i++)["baseColorFactor"][3] = alpha;
  }
  draw_and_export(model);
  CHECK(at(place(-0.12F)) == kGreen);
  CHECK(at(place(-0.06F)) == video_at(place(-0.06F)));
  CHECK(at(place(0)) == kGreen);
  CHECK(difference(at(place(0.06F)), mix(video_at(place(0.06F)), kGreen, 64)) <= 2);
  CHECK(difference(at(place(0.12F)), mix(mix(video_at(place(0.12F)), kBlue, 128), kRed, 128)) <= 2);
}

TEST_CASE_FIXTURE(Studio, "a texture takes its transform and its set of coordinates, and vertex colours multiply it") {
  sandbox.write("texture.png", app::Picture{2, 2, {kRed, kGreen, kBlue, kWhite}});
  Json model = tiles_gltf({{{}, 0.2F, kWhite}});
  add_texture(model, "texture.png");
  const auto quarters = [&] {
    return std::array{at({-0.05F, 0, -0.05F}), at({0.05F, 0, -0.05F}), at({-0.05F, 0, 0.05F}), at({0.05F, 0, 0.05F})};
  };
  Json& use = surface_of(model)["baseColorTexture"];
  model["extensionsRequired"] = {"KHR_texture_transform"};
  // (u, v) becomes (v, 1 - u / 2).
  use["extensions"]["KHR_texture_transform"] = {{"rotation", kPi / 2}, {"offset", {0, 1}}, {"scale", {0.5, 1}}};
  draw(model);
  CHECK(quarters() == std::array{kBlue, kBlue, kWhite, kWhite});
  use = {{"index", 0}, {"texCoord", 1}};
  attributes_of(model)["TEXCOORD_1"] = add(model, "VEC2", {1, 0, 1, 1, 0, 0, 0, 1});
  attributes_of(model)["COLOR_0"] = add(model, "VEC3", {1, 0, 1, 1, 0, 1, 1, 0, 1, 1, 0, 1});
  draw_and_export(model);
  CHECK(quarters() == std::array{pack_rgba(0, 0, 0), kRed, kMagenta, kBlue});
}

TEST_CASE_FIXTURE(Studio,
                  "edges are anti-aliased, a fine texture is averaged as light, and lines and points are drawn") {
  constexpr int kSide = 1024;
  app::Picture checks{kSide, kSide};
  for (int i = 0; i < kSide * kSide; ++i) checks.rgba.push_back((i + i / kSide) % 2 == 0 ? kWhite : pack_rgba(0, 0, 0));
  sandbox.write("texture.png", checks);
  Json model = tiles_gltf({{{}, 0.1F, kWhite},
                           {{0, -0.001F, 0}, 0.2F, pack_rgba(0, 0, 0)},
                           {{0, 0, 0}, 0.14F, kGreen},
                           {{0, 0, 0}, 0.17F, kRed}});
  add_texture(model, "texture.png");
  model["nodes"][0]["rotation"] = {0, std::sin(0.05), 0, std::cos(0.05)};
  model["meshes"][2]["primitives"][0]["mode"] = 1;
  model["meshes"][3]["primitives"][0]["mode"] = 0;
  draw(model);
  for (const float x : {-0.03F, 0.0F, 0.01F, 0.03F}) CHECK(difference(at({x, 0, x}), pack_rgba(188, 188, 188)) <= 2);
  for (const int level : {47, 94, 141}) {
    CHECK(std::ranges::count_if(
              drawn.rgba, [&](Rgba colour) { return difference(colour, pack_rgba(level, level, level)) <= 1; }) > 25);
  }
  const auto most_near = [&](Vec3 point, int index) {
    int most = 0;
    for (int i = 0; i < 9; ++i)
      most = std::max(most, channel(colour_at(drawn, pixel(point) + to_vec2(i % 3 - 1, i / 3 - 1)), index));
    return most;
  };
  CHECK(most_near({0.07F, 0, 0}, 1) > 100);
  CHECK(most_near({0, 0, 0.07F}, 1) == 0);
  CHECK(most_near({0.085F, 0, 0.085F}, 0) > 50);
}

TEST_CASE_FIXTURE(Studio, "a material's other four textures each do their part") {
  const auto shown = [&](const Json& model) {
    draw_and_export(model);
    return at({});
  };
  const Json matt = lit_tile({}, 0.1F, 0, 1);
  const Rgba plain = shown(matt);
  CHECK(luma(plain) > 150);

  Json model = lit_tile({}, 0.1F, 1, 1);  // Blue is the metal, and green the roughness.
  surface_of(model)["metallicRoughnessTexture"] = texture(model, pack_rgba(90, 255, 0));
  CHECK(shown(model) == plain);
  surface_of(model)["metallicRoughnessTexture"] = texture(model, pack_rgba(90, 51, 255));
  CHECK(difference(shown(model), shown(lit_tile({}, 0.1F, 1, 0.2F))) <= 1);

  model = matt;
  model["materials"][0]["occlusionTexture"] = texture(model, pack_rgba(0, 255, 255));
  CHECK(luma(shown(model)) < luma(plain) - 25);

  model = lit_tile({}, 0.1F, 1, 1);
  surface_of(model)["baseColorFactor"] = {0, 0, 0, 1};
  model["materials"][0].update(
      {{"emissiveTexture", texture(model, pack_rgba(200, 100, 50))}, {"emissiveFactor", {1, 1, 0}}});
  CHECK(difference(shown(model), pack_rgba(200, 100, 0)) <= 1);

  // The texture's red is to the right, and its green towards its top, which is -Z.
  const auto with_normal = [&](Vec3 n) {
    Json own = matt;
    attributes_of(own)["NORMAL"] = add(own, "VEC3", {n.x, n.y, n.z, n.x, n.y, n.z, n.x, n.y, n.z, n.x, n.y, n.z});
    return own;
  };
  const Rgba slanted = shown(with_normal({0.6F, 0.6F, -0.529F}));
  CHECK(luma(slanted) < luma(plain) - 30);
  model = with_normal({0, 1, 0});
  model["materials"][0]["normalTexture"] = texture(model, pack_rgba(204, 195, 204));
  CHECK(difference(shown(model), slanted) <= 2);
  attributes_of(model)["TANGENT"] = add(model, "VEC4", {1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1});
  CHECK(difference(shown(model), slanted) <= 2);
}

TEST_CASE_FIXTURE(Studio,
                  "a raised part casts a soft shadow on the target's plane, and one that lies flat casts none") {
  const auto darkened = [&](float least, float most) {
    Blob blob;
    for (int i = 0; i < std::ssize(drawn.rgba); ++i) {
      const float share =
          static_cast<float>(luma(drawn.rgba[i])) / static_cast<float>(greater<int>(luma(video.rgba[i]), 1));
      const Rgba own = drawn.rgba[i];
      if (luma(video.rgba[i]) < 80 || share <= least || share >= most ||
          difference(own, mix(pack_rgba(0, 0, 0), video.rgba[i], round_to_int(256 * share))) > 2)
        continue;
      blob.centre = blob.centre +
                    (1 / static_cast<float>(++blob.area)) * (to_vec2(i % drawn.width, i / drawn.width) - blob.centre);
    }
    return blob;
  };
  draw(tiles_gltf({{{0, 0.1F, 0}, 0.06F, kMagenta}}), "");
  const Blob core = darkened(0.4F, 0.65F);
  CHECK(core.area > 300);
  CHECK(darkened(0.7F, 0.93F).area > 200);
  CHECK(norm(core.centre - pixel({0.06F, 0, -0.024F})) <
        12);  // The lamp is at the front left, unless the room has one.
  draw(tiles_gltf({{{0, 0.1F, 0}, 0.06F, kMagenta}}));
  CHECK(darkened(0.4F, 0.93F).area < 10);
  draw(tiles_gltf({{{}, 0.06F, kMagenta}}), "");
  CHECK(darkened(0.4F, 0.93F).area < 10);
}

TEST_CASE_FIXTURE(Studio, "a raised part shades the model's own lower parts, and no part shades itself") {
  Json model = tiles_gltf({{{0, 0.01F, 0}, 0.2F, kWhite}, {{0, 0.09F, 0}, 0.04F, kWhite}});
  for (Json& material : model["materials"]) {
    material.erase("extensions");
    material["pbrMetallicRoughness"]["metallicFactor"] = 0;
  }
  draw(model);
  const app::Picture plain = drawn;
  draw(model, "");
  int shaded = 0;
  int half_shaded = 0;
  constexpr int kSide = 36;
  for (int i = 0; i < kSide * kSide; ++i) {
    const Vec2 place = 0.005F * to_vec2(i % kSide, i / kSide) - Vec2{0.09F, 0.09F};
    const Vec3 point{place.x, 0.01F, place.y};
    const int lost = channel(colour_at(plain, pixel(point)), 1) - channel(at(point), 1);
    (lost > 30 ? shaded : half_shaded) += lost > 2 ? 1 : 0;
  }
  CHECK(shaded > 35);  // Of the 64 places that the small tile's shadow covers.
  CHECK(shaded + half_shaded < 110);
}

TEST_CASE_FIXTURE(Studio, "content takes the video's grain") {
  for (const float deviation : {0.0F, 6.0F}) {
    for (const int frame : {1, 2})
      sandbox.write("in/" + std::to_string(frame) + ".png", with_noise(video, deviation, frame));
    draw(tiles_gltf({{{}, 0.1F, pack_rgba(50, 50, 50)}}), "--no-shadow", 1);
    Vec2 sums{};
    constexpr int kSide = 40;
    for (int i = 0; i < kSide * kSide; ++i) {
      const auto level =
          static_cast<float>(channel(colour_at(drawn, pixel({}) + to_vec2(i % kSide - 20, i / kSide - 20)), 1));
      sums = sums + (1.0F / (kSide * kSide)) * Vec2{level - 122, square(level - 122)};
    }
    CHECK(std::abs(std::sqrt(sums.y - square(sums.x) + 1e-3F) - deviation) <= 0.2F * deviation + 0.5F);
  }
}

TEST_CASE_FIXTURE(Studio, "content is blurred along its motion as far as the video is") {
  constexpr int kFrames = 5;
  constexpr int kMoments = 8;
  app::Film film = room_with({poster(mosaic(1))});
  const auto pose_at = [](float frame) { return facing(0.5F, 0, 0) * Rigid{turned(2 * frame - 4), {}}; };
  const float step_px = small_camera().fx * 2 * kDegree;
  for (const float shutter : {0.0F, 0.6F}) {
    for (int i = 0; i < kFrames; ++i) {
      std::vector<app::Picture> moments;
      moments.reserve(kMoments);
      for (int k = 0; k < (shutter > 0 ? kMoments : 1); ++k)
        moments.push_back(
            photograph(film, small_camera(),
                       pose_at(static_cast<float>(i) + shutter * ((static_cast<float>(k) + 0.5F) / kMoments - 0.5F))));
      sandbox.write("in/" + std::to_string(i + 1) + ".png", retouched(video, [&](Vec2 place, float /*grey*/) {
                      float total = 0;
                      for (const app::Picture& moment : moments)
                        total += static_cast<float>(channel(colour_at(moment, place), 1));
                      return total / static_cast<float>(moments.size());
                    }));
    }
    draw(tiles_gltf({{{}, 0.1F, kMagenta}}), "--no-shadow", kFrames - 1);
    pose = pose_at(kFrames - 1);
    // An edge that is smeared over a length has half of it between a quarter and three quarters of the colour.
    const auto smear = [&](Vec3 edge, Vec2 across) {
      int partial = 0;
      for (int k = -15; k <= 15; ++k) {
        const Rgba colour = colour_at(drawn, pixel(edge) + static_cast<float>(k) * across);
        partial += std::abs(channel(colour, 0) - channel(colour, 1) - 128) < 64 ? 1 : 0;
      }
      return static_cast<float>(2 * partial);
    };
    CAPTURE(shutter);
    CHECK(std::abs(smear({0.05F, 0, 0}, {1, 0}) - shutter * step_px) <= 3);
    CHECK(smear({0, 0, 0.05F}, {0, 1}) <= 2);
  }
}

TEST_CASE_FIXTURE(Studio, "a red room tints a white model, and a dark one dims it") {
  pose = facing(0.9F, 0, 20);
  const auto in_room = [&](Rgba walls) {
    film_room(sandbox, walls, walls, {pose});
    draw(lit_tile({}, 0.1F, 0, 1));
    return at({});
  };
  const Rgba grey = in_room(pack_rgba(128, 128, 128));
  CHECK(std::abs(channel(grey, 0) - channel(grey, 2)) < 10);
  CHECK(luma(grey) > 200);
  const Rgba red = in_room(pack_rgba(220, 0, 0));
  CHECK(channel(red, 0) > channel(red, 1) + 30);
  CHECK(channel(red, 0) > channel(red, 2) + 30);
  CHECK(luma(in_room(pack_rgba(0, 0, 0))) < luma(grey) - 40);
}

TEST_CASE_FIXTURE(Studio, "a mirror shows a wall that the camera saw earlier, on the side where that is") {
  // The camera starts facing the green wall on the right, and turns on the spot to the poster.
  pose = facing(0.5F, 0, 0);
  std::vector<Rigid> poses;
  for (int yaw = 90; yaw >= 0; yaw -= 10) poses.push_back({turned(static_cast<float>(yaw)), pose.translation});
  film_room(sandbox, pack_rgba(128, 128, 128), kGreen, poses);
  const auto greenness = [&](double slant) {
    Json mirror = lit_tile({0, 0.05F, 0}, 0.1F, 1, 0);
    mirror["nodes"][0]["rotation"] = {0, 0, std::sin(slant / 2), std::cos(slant / 2)};
    draw(mirror, "--no-shadow", 9);
    return channel(at({0, 0.05F, 0}), 1) - channel(at({0, 0.05F, 0}), 0);
  };
  CHECK(greenness(-0.785) > 100);
  CHECK(greenness(0.785) < 40);
}

TEST_CASE_FIXTURE(Studio,
                  "an image lies on the target in its own colours, with no fringe and no shadow, or stands up") {
  const Rgba own = pack_rgba(250, 120, 30);
  app::Picture image{8, 4, std::vector<Rgba>(32, 0)};
  for (int i = 0; i < 8; ++i) image.rgba.at(i / 4 * 8 + i % 4) = own;  // The top left quarter.
  sandbox.write("logo.png", app::encode_image(image.view(), app::ImageType::kPng, app::Alpha::kKeep));
  draw_file("logo.png");
  CHECK(at({-0.145F, 0, -0.07F}) == own);
  for (const Vec3 point : {Vec3{-0.1F, 0, -0.08F}, Vec3{0.1F, 0, -0.04F}, Vec3{-0.1F, 0, 0.04F}})
    CHECK(at(point) == video_at(point));
  int outside_the_mix = 0;
  for (std::size_t i = 0; i < drawn.rgba.size(); ++i) {
    for (int c = 0; c < 3; ++c)
      outside_the_mix += channel(drawn.rgba[i], c) < std::min(channel(own, c), channel(video.rgba[i], c)) - 2 ? 1 : 0;
  }
  CHECK(outside_the_mix == 0);

  draw_file("logo.png --upright floor --model-scale 0.2 --no-shadow");
  CHECK(at({-0.09F, 0.09F, 0}) == own);
  CHECK(at({0.09F, 0.09F, 0}) == video_at({0.09F, 0.09F, 0}));
}

TEST_CASE_FIXTURE(Studio, "a video is drawn by the source's time, and the exports say that they hold a still") {
  write_counting_video(sandbox, 30, 2, "-c:v qtrle clip.mov");
  const std::string said = draw_file("clip.mov --export-gltf scene.glb --export-blender shot.py", 2);
  for (const int frame : {0, 1, 2}) {
    drawn = sandbox.read_image("out/00000" + std::to_string(frame) + ".png");
    CHECK(at({-0.07F, 0, 0}) == pack_rgba(20 + 20 * (frame % 2), 0, 0));
    CHECK(at({0.07F, 0, 0}) == video_at({0.07F, 0, 0}));
  }
  for (const std::string name : {"scene.glb", "shot.py"})
    CHECK(has(said, name + ": target 0 shows only the first frame of clip.mov"));
  const render::Texture still = app::read_model(sandbox / "shot_files/target-0.glb").model->textures.at(0);
  CHECK(still.rgba.front() == pack_rgba(20, 0, 0));
  CHECK(channel(still.rgba.back(), 3) == 0);
}

TEST_CASE("a video of any kind keeps its alpha, loops, and gives one frame for one time" *
          doctest::test_suite("formats")) {
  const Sandbox sandbox;
  const std::vector<std::string> outputs{"-c:v prores_ks -pix_fmt yuva444p10le prores.mov",
                                         "-c:v libvpx-vp9 -g 4 -pix_fmt yuva420p vp9.webm",
                                         "-c:v libvpx -auto-alt-ref 0 -pix_fmt yuva420p vp8.webm",
                                         "-vf 'split[a][b];[a]palettegen[p];[b][p]paletteuse' palette.gif",
                                         "-f apng animated.png",
                                         "-g 4 -pix_fmt yuv420p opaque.mp4"};
  for (const std::string& output : outputs) {
    CAPTURE(output);
    write_counting_video(sandbox, 2, 10, output);
    const auto model = app::read_model(sandbox / output.substr(output.rfind(' ') + 1)).model;
    app::VideoPlayer player(model->video, model->textures.at(0).size, false);
    for (const double seconds : {0.0, 0.49, 0.5, 4.9, 5.0, 8.6, 3.1, 2.6, 0.7, 1004.2}) {
      CAPTURE(seconds);
      const std::shared_ptr<const render::Texture> frame = player.frame_at(seconds);
      REQUIRE(frame);
      CHECK(counted_frame(frame->rgba.front()) == static_cast<int>(2 * seconds) % 10);
      CHECK(channel(frame->rgba.front(), 3) > 245);
      CHECK((channel(frame->rgba.back(), 3) < 10) == !has(output, "opaque"));
    }
  }
  app::VideoPlayer live(sandbox / "vp9.webm", {32, 16}, true);
  CHECK_FALSE(live.frame_at(1.2));  // It did not wait.
  CHECK(eventually([&] { return live.frame_at(1.2) && counted_frame(live.frame_at(1.2)->rgba.front()) == 2; }));
}

TEST_CASE("a picture keeps its shape by its tags, and one that is of no use is refused" *
          doctest::test_suite("formats")) {
  const Sandbox sandbox;
  write_counting_video(sandbox, 30, 2, "-vf setsar=2 -c:v png wide.mov");
  check_box(app::read_model(sandbox / "wide.mov"), {}, {-0.2F, -0.05F, 0}, {0.2F, 0.05F, 0});
  sandbox.exiftool("-Rotation=90 wide.mov");
  const app::ModelChoice turned = app::read_model(sandbox / "wide.mov");
  check_box(turned, {}, {-0.025F, -0.1F, 0}, {0.025F, 0.1F, 0});
  CHECK(channel(turned.model->textures.at(0).rgba.at(15), 3) == 255);  // Its left half is now its top.

  sandbox.write("long.png", app::Picture{8193, 1, std::vector<Rgba>(8193)});
  CHECK_THROWS_WITH(app::read_model(sandbox / "long.png"), doctest::Contains("long.png: it is 8193x1, and a side"));
  sandbox.write("thing.obj", "v 0 0 0\n");
  CHECK_THROWS_WITH(app::read_model(sandbox / "thing.obj"),
                    doctest::Contains("thing.obj: not glTF, an image or a video"));
}

TEST_CASE("an upright model stands before the wall, however it is turned" * doctest::test_suite("formats")) {
  const Sandbox sandbox;
  write_model(sandbox, "tower.gltf", tiles_gltf({{{}, 1, kBlue}, {{0.5F, 4, 0}, 2, kGreen}}));
  app::ModelChoice tower =
      app::read_setup({.models = {sandbox / "tower.gltf"}, .uprights = {app::Upright::kWall}}).models.at(0);
  check_box(tower, {}, {-0.05F, -0.1F, -0.1F}, {0.05F, 0.1F, 0});
  const glm::mat3 axes(app::PlacedModel(tower, {0.4F, 0.2F}).content({}).target_from_model);
  CHECK(glm::distance(axes * glm::vec3(20, 40, 60), {1, -2, -3}) < 1e-4F);
  const float reach = 0.05F * std::sqrt(2.0F);
  check_box(tower, {.turn = kPi / 4}, {-reach, -0.1F, -2 * reach}, {reach, 0.1F, 0});
  tower.metres_per_unit = 0.1F;
  check_box(tower, {}, {-0.05F, -0.4F, -0.2F}, {0.15F, 0, 0});
  tower.upright = app::Upright::kFloor;
  check_box(tower, {}, {-0.05F, -0.1F, -0.4F}, {0.15F, 0.1F, 0});
}

TEST_CASE("each model has its own animation, and all of them play at once, also in an export" *
          doctest::test_suite("formats")) {
  const Sandbox sandbox;
  Json file = tiles_gltf({{{}, 1, kBlue}, {{}, 1, kGreen}});
  add_slide(file);
  add_animation(file, "Rise", 1, "translation", add_accessor(sandbox, file, "VEC3", {0, 0, 0, 0, 4, 0}));
  file["animations"][1]["samplers"][0]["input"] = add_accessor(sandbox, file, "SCALAR", {0, 0.4F});
  write_model(sandbox, "two.gltf", file);
  file["animations"][1]["name"] = "all";
  write_model(sandbox, "named.gltf", file);
  const auto chosen = [&](const std::vector<std::string>& animations) {
    std::vector<int> indices;
    const app::RunOptions options{.models = {sandbox / "named.gltf", sandbox / "two.gltf"}, .animations = animations};
    for (const app::ModelChoice& choice : app::read_setup(options).models) indices.push_back(choice.animation);
    return indices;
  };
  CHECK(chosen({"Rise"}) == std::vector{0, 1});
  CHECK(chosen({"all"}) == std::vector{1, render::kAllAnimations});
  CHECK(chosen({"none", "Rise", "0"}) == std::vector{render::kNoAnimation, 1, 0});
  CHECK_THROWS_AS(chosen({"Rise", "Rise"}), app::UsageError);

  const auto model = app::read_model(sandbox / "two.gltf").model;
  const auto check_places = [](const render::PosedModel& posed, float x, float y) {
    CHECK(glm::distance(posed.primitives.at(0).target_from_mesh[3], {x, 0, 0, 1}) < 1e-5F);
    CHECK(glm::distance(posed.primitives.at(1).target_from_mesh[3], {0, y, 0, 1}) < 1e-5F);
  };
  check_places(render::pose_model(*model, glm::mat4(1), render::kAllAnimations, 0.25), 0.15F, 2.5F);
  const std::string glb = app::format_stand_model({.model = model, .animation = render::kAllAnimations});
  check_places(render::pose_model(app::parse_model(std::as_bytes(std::span(glb)), {}), glm::mat4(1), 0, 0.05), 0.15F,
               0.5F);
}

TEST_SUITE_END();

}  // namespace orrery::test
