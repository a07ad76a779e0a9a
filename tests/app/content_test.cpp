// What of glTF is drawn, against the geometry and the colours that it should have.
#include <doctest/doctest.h>

#include <algorithm>

#include "support/studio.hpp"

namespace orrery::test {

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

TEST_SUITE_END();

}  // namespace orrery::test
