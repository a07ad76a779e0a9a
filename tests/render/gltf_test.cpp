#include "media/model_file.hpp"

#include <doctest/doctest.h>

#include "model/pose.hpp"
#include "support/models.hpp"

namespace orrery::test {
namespace {

render::Model parse_model(const nlohmann::json& file, const Sandbox& sandbox = {}) {
  write_model(sandbox, "model.gltf", file);
  const std::string text = file.dump();
  return app::parse_model(std::as_bytes(std::span(text)), sandbox / "");
}

/// Why the model is refused once the value at `pointer` is changed.
std::string model_refusal(const char* pointer, const nlohmann::json& value) {
  nlohmann::json file = tiles_gltf({{{}, 1, kBlue}});
  add_slide(file);
  file[nlohmann::json::json_pointer(pointer)] = value;
  try {
    parse_model(file);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "it was accepted";
}

}  // namespace

TEST_SUITE_BEGIN("render");

TEST_CASE("a model is centred, set down, and made to fit its target") {
  const render::Model model = parse_model(tiles_gltf({{{5, 2, 7}, 4, kBlue}, {{5, 3, 7}, 1, kGreen}}));
  const render::Box box =
      render::pose_model(model, render::target_from_model(model, {0.3F, 0.2F}, std::nullopt), 0, 0).box;
  CHECK(glm::distance(box.low, {-0.1F, -0.1F, -0.05F}) < 1e-6F);
  CHECK(glm::distance(box.high, {0.1F, 0.1F, 0}) < 1e-6F);
}

TEST_CASE("children move with their parents, and an animation loops") {
  nlohmann::json file = tiles_gltf({{{}, 2, kBlue}, {{0, 1, 0}, 1, kGreen}});
  file["scenes"][0]["nodes"] = {0};
  file["nodes"][0]["children"] = {1};
  add_slide(file);
  const auto child_at = [&](double seconds) {
    return glm::vec3(
        render::pose_model(parse_model(file), glm::mat4(1), 0, seconds).primitives.at(1).target_from_mesh[3]);
  };
  CHECK(glm::distance(child_at(0.05), {0.15F, 2, 0}) < 1e-5F);
  CHECK(glm::distance(child_at(1.025), {0.075F, 2, 0}) < 1e-5F);
  file["animations"][0]["samplers"][0]["interpolation"] = "STEP";
  CHECK(glm::distance(child_at(0.09), {0, 2, 0}) < 1e-5F);
}

TEST_CASE("a turn is interpolated at an even rate, and a cubic spline by its tangents") {
  const Sandbox sandbox;
  nlohmann::json file = tiles_gltf({{{}, 1, kBlue}});
  const float half = 60 * kDegree;
  add_animation(file, "turn", 0, "rotation",
                add_accessor(sandbox, file, "VEC4", {0, 0, 0, 1, 0, std::sin(half), 0, std::cos(half)}));
  // For each key: the tangent in, the value, and the tangent out.
  add_animation(file, "swoop", 0, "translation",
                add_accessor(sandbox, file, "VEC3", {9, 9, 9, 0, 0, 0, 0, 40, 0, 0, 0, 40, 1, 0, 0, 9, 9, 9}),
                "CUBICSPLINE");
  const render::Model model = parse_model(file, sandbox);
  const auto pose = [&](int animation) {
    return render::pose_model(model, glm::mat4(1), animation, 0.025).primitives.at(0).target_from_mesh;
  };
  CHECK(glm::distance(pose(0)[0], {std::cos(30 * kDegree), 0, -0.5F, 0}) < 1e-5F);
  // At a quarter, Hermite's weights are 5/32 for the end, and 9/64 and -3/64 for the tangents.
  CHECK(glm::distance(pose(1)[3], {5.0F / 32, 4 * 9.0F / 64, 4 * -3.0F / 64, 1}) < 1e-5F);
  CHECK(pose(-1) == glm::mat4(1));
}

TEST_CASE("a skinned model is fitted as its joints pose it, and may not name a joint that it lacks") {
  const Sandbox sandbox;
  nlohmann::json file = tiles_gltf({{{}, 1, kBlue}});
  file["nodes"][0]["skin"] = 0;
  file["nodes"][1] = {{"translation", {7, 3, 0}}, {"scale", {4, 1, 1}}};  // It is not in the scene.
  file["skins"][0]["joints"] = {1};
  nlohmann::json& attributes = file["meshes"][0]["primitives"][0]["attributes"];
  attributes["WEIGHTS_0"] = add_accessor(sandbox, file, "VEC4", std::vector<float>(16, 0.25F));
  attributes["JOINTS_0"] = add_accessor(sandbox, file, "VEC4", std::vector<std::uint8_t>(16, 0));
  const render::Model model = parse_model(file, sandbox);
  const render::Box box =
      render::pose_model(model, render::target_from_model(model, {0.4F, 0.4F}, std::nullopt), 0, 0).box;
  CHECK(glm::distance(box.low, {-0.2F, -0.05F, 0}) < 1e-5F);
  CHECK(glm::distance(box.high, {0.2F, 0.05F, 0}) < 1e-5F);
  attributes["JOINTS_0"] = add_accessor(sandbox, file, "VEC4", std::vector<std::uint8_t>(16, 1));
  CHECK_THROWS_WITH(parse_model(file, sandbox), "a mesh names a joint that its skin lacks");
}

TEST_CASE("an extension that is used but not needed is named in a warning") {
  nlohmann::json file = tiles_gltf({{{}, 1, kBlue}});
  CHECK(parse_model(file).warnings.empty());
  file["extensionsUsed"].push_back("KHR_materials_sheen");
  CHECK(parse_model(file).warnings == std::vector<std::string>{"the extension KHR_materials_sheen is ignored"});
}

TEST_CASE("a model that requires its own lights is drawn without them") {
  CHECK(model_refusal("/extensionsRequired", {"KHR_lights_punctual"}) == "it was accepted");
}

TEST_CASE("a mesh that Draco compressed has the triangles and the texture coordinates of the plain one") {
  const Sandbox sandbox;
  sandbox.write("mesh.obj",
                "v 0 0 0\nv 2 0 0\nv 0 0 4\nv 2 1 4\nvt 0 0\nvt 1 0\nvt 0 1\nvt 1 1\nf 1/1 3/3 2/2\nf 2/2 3/3 4/4\n");
  sandbox.prepare("draco_encoder -i mesh.obj -o mesh.drc -qp 16");
  const std::string packed = sandbox.read("mesh.drc");
  nlohmann::json file = nlohmann::json::parse(R"({
    "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "extensionsUsed": ["KHR_draco_mesh_compression"], "extensionsRequired": ["KHR_draco_mesh_compression"],
    "buffers": [{"uri": "mesh.drc"}], "bufferViews": [{"buffer": 0}],
    "accessors": [{"componentType": 5126, "count": 4, "type": "VEC3"}, {"componentType": 5126, "count": 4, "type": "VEC2"},
                  {"componentType": 5123, "count": 6, "type": "SCALAR"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "extensions": {
      "KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0, "TEXCOORD_0": 1}}}}]}]})");
  file["buffers"][0]["byteLength"] = file["bufferViews"][0]["byteLength"] = packed.size();
  const render::Model model = parse_model(file, sandbox);
  CHECK(model.warnings.empty());
  REQUIRE(model.indices.size() == 6);
  glm::vec3 area(0);
  for (std::size_t i = 0; i < 6; i += 3) {
    const auto corner = [&](std::size_t k) { return model.vertices.at(model.indices[i + k]).position; };
    area += glm::cross(corner(1) - corner(0), corner(2) - corner(0)) / 2.0F;
  }
  CHECK(glm::distance(area, {-2, 8, -1}) < 1e-3F);
  for (const render::Vertex& vertex : model.vertices)
    CHECK(glm::distance(vertex.uv, {vertex.position.x / 2, vertex.position.z / 4}) < 1e-3F);

  file["accessors"][2]["count"] = 3;
  CHECK_THROWS_WITH(parse_model(file, sandbox), doctest::Contains("it is larger than its accessors say"));
  file["bufferViews"][0]["byteLength"] = packed.size() / 2;
  CHECK_THROWS_WITH(parse_model(file, sandbox), doctest::Contains("a mesh that Draco compressed cannot be read"));
}

TEST_CASE("a texture may be WebP, in a file or embedded") {
  const Sandbox sandbox;
  sandbox.write("picture.png", app::Picture{2, 1, {kBlue, kGreen}});
  sandbox.ffmpeg("-i picture.png -lossless 1 picture.webp");
  nlohmann::json file = tiles_gltf({{{}, 1, kBlue}});
  for (const std::string& uri :
       {std::string("picture.webp"), "data:image/webp;base64," + sandbox.shell("base64 -w0 picture.webp").out}) {
    add_texture(file, uri);
    file["textures"][0] = nlohmann::json::parse(R"({"extensions": {"EXT_texture_webp": {"source": 0}}})");
    file["extensionsRequired"] = {"EXT_texture_webp"};
    CHECK(parse_model(file, sandbox).textures.at(0).rgba == std::vector{kBlue, kGreen});
  }
}

TEST_CASE("specular and glossiness become the metal and the roughness that look the same") {
  const Sandbox sandbox;
  nlohmann::json file = tiles_gltf({{{}, 1, kBlue}});
  add_texture(file, "diffuse.png");
  file["extensionsRequired"] = {"KHR_materials_pbrSpecularGlossiness"};
  const auto with = [&](const char* values) {
    file["materials"][0] = {{"extensions", {{"KHR_materials_pbrSpecularGlossiness", nlohmann::json::parse(values)}}}};
    return parse_model(file, sandbox);
  };
  sandbox.write("diffuse.png", app::Picture{2, 1, {pack_rgba(200, 60, 20), pack_rgba(0, 0, 0)}});
  const render::Material paint =
      with(R"({"diffuseFactor": [0.8, 0.2, 0.1, 1], "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.25})")
          .materials.at(0);
  CHECK(glm::distance(paint.base_colour, {0.8F, 0.2F, 0.1F, 1}) < 1e-3F);
  CHECK(glm::distance(glm::vec2(paint.metallic, paint.roughness), {0, 0.75F}) < 1e-3F);
  const render::Material gold =
      with(R"({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.77, 0.34]})").materials.at(0);
  CHECK(glm::distance(gold.base_colour, {1, 0.77F, 0.34F, 1}) < 1e-3F);
  CHECK(glm::distance(glm::vec2(gold.metallic, gold.roughness), {1, 0}) < 1e-3F);

  sandbox.write("shine.png", app::Picture{2, 1, {pack_rgba(56, 56, 56), pack_rgba(255, 226, 157)}});
  file["images"][1]["uri"] = "shine.png";
  file["textures"][1]["source"] = 1;
  const render::Model both = with(R"({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}})");
  const auto texels = [&](int use) { return both.textures.at(both.materials.at(0).textures.at(use).texture).rgba; };
  CHECK(texels(layout::kBaseColourTexture) == std::vector{pack_rgba(200, 60, 20), pack_rgba(255, 226, 157)});
  CHECK(texels(layout::kMetallicRoughnessTexture) == std::vector{pack_rgba(0, 0, 0), pack_rgba(0, 0, 255)});
}

TEST_CASE("a file's name may have a plus, a percent sign, backslashes or another case, escaped or not") {
  for (const auto& [name, uri] : {std::pair{"a+b.png", "a+b.png"},
                                  {"a+b.png", "a%2Bb.png"},
                                  {"a b.png", "a+b.png"},
                                  {"50%.png", "50%.png"},
                                  {"50%.png", "50%25.png"},
                                  {"a%20b.png", "a%20b.png"},
                                  {"é +.png", "%C3%A9%20+.png"},
                                  {"maps/a.png", "maps\\a.png"},
                                  {"maps/a.png", "Maps/A.PNG"},
                                  {"maps/a.png", ".%5Cmaps%5Ca.png"}}) {
    const std::string written = uri;
    CAPTURE(written);
    const Sandbox sandbox;
    sandbox.write(name, app::Picture{1, 1, {kGreen}});
    nlohmann::json file = tiles_gltf({{{}, 1, kBlue}});
    add_texture(file, uri);
    CHECK(parse_model(file, sandbox).textures.at(0).rgba == std::vector{kGreen});
  }
}

TEST_CASE("a texture that names no image is left out, with a warning") {
  const Sandbox sandbox;
  nlohmann::json file = tiles_gltf({{{}, 1, kBlue}});
  add_texture(file, "unused.png");
  file.erase("images");
  file["textures"][0].erase("source");
  const auto model = parse_model(file, sandbox);
  CHECK(model.textures.empty());
  CHECK(model.warnings.size() == 1);
}

TEST_CASE("a photo is told that it is no model") {
  const Sandbox sandbox;
  sandbox.write("photo.jpg", mosaic(1));
  const std::string bytes = sandbox.read("photo.jpg") + std::string(200, '[');
  CHECK_THROWS_WITH(app::parse_model(std::as_bytes(std::span(bytes)), {}), "not a model: it is neither glTF nor GLB");
}

TEST_CASE("a broken model is refused with its cause") {
  CHECK(model_refusal("/accessors/0/count", 10) == "an accessor reaches past the end of buffer view 0");
  CHECK(model_refusal("/bufferViews/0/byteOffset", 4) == "an accessor reaches past the end of buffer view 0");
  CHECK(model_refusal("/nodes/0/children", {0}) == "node 0 is its own ancestor, or has two parents");
  CHECK(model_refusal("/nodes/0/mesh", 3) == "it refers to mesh 3, which does not exist");
  CHECK(model_refusal("/meshes/0/primitives/0/indices", 0) == "a mesh has an index past its last vertex");
  CHECK(model_refusal("/scenes/0/nodes", nlohmann::json::array()) == "its scene has nothing to draw");
  CHECK(model_refusal("/nodes/0/skin", 2) == "it refers to skin 2, which does not exist");
  CHECK(model_refusal("/meshes/0/primitives/0/attributes/JOINTS_0", 3) == "a mesh has joints without weights");
  CHECK(model_refusal("/meshes/0/primitives/0/targets/0/POSITION", 2) ==
        "a mesh has not as many POSITION as positions");
  CHECK(model_refusal("/animations/0/samplers/0/output", 0) ==
        "an animation's times are out of order, or do not match its values");
  CHECK(model_refusal("/extensionsRequired", {"KHR_texture_basisu"}) ==
        "it needs the extension KHR_texture_basisu, which is not supported");
}

TEST_CASE("a model may read only files in its own folder") {
  const Sandbox sandbox;
  nlohmann::json file = tiles_gltf({{{}, 1, kBlue}});
  write_model(sandbox, "outer.gltf", file);
  sandbox.write("inner/a b/own.bin", sandbox.read("square.bin"));
  std::filesystem::create_symlink("../square.bin", sandbox / "inner/link.bin");
  const auto parse_with = [&](const std::string& uri) {
    file["buffers"][0]["uri"] = uri;
    const std::string text = file.dump();
    return app::parse_model(std::as_bytes(std::span(text)), sandbox / "inner");
  };
  CHECK(parse_with("./a%20b/../a%20b/own.bin").vertices.size() == 4);
  for (const std::string& uri :
       std::vector<std::string>{"../square.bin", "%2e%2e/square.bin", "a b/../../square.bin", sandbox / "square.bin",
                                "link.bin", "file:///square.bin", "..\\square.bin"})
    CHECK_THROWS_WITH(parse_with(uri), doctest::Contains("which is outside its folder"));
  add_texture(file, "../picture.png");
  CHECK_THROWS_WITH(parse_with("a b/own.bin"), "it names '../picture.png', which is outside its folder");
}

TEST_CASE("a model past a limit is refused by what it states") {
  const auto empty_accessor = [](long count) {
    return nlohmann::json{{"componentType", 5126}, {"count", count}, {"type", "VEC3"}};
  };
  CHECK(model_refusal("/accessors/0", empty_accessor(30'000'001)) == "it has more than 30000000 triangles");
  CHECK(model_refusal("/accessors/2", empty_accessor(1L << 62)).starts_with("it has more than 50000000 values"));
  CHECK(model_refusal("/nodes/1/children", {1}) == "node 1 or one above it is its own ancestor");
  nlohmann::json nested = 0;
  for (int i = 0; i < 200; ++i) nested = nlohmann::json::array({nested});
  CHECK(model_refusal("/extras", nested) == "its JSON is nested more than 128 deep");

  const Sandbox sandbox;
  nlohmann::json file = tiles_gltf({{{}, 1, kBlue}});
  add_texture(file, "huge.ppm");
  sandbox.write("huge.ppm", "P6 20000 100 255\n");
  CHECK_THROWS_WITH(parse_model(file, sandbox), "it has a texture of 20000x100, and no side may pass 16384 pixels");
  sandbox.write("huge.ppm", "P6 16384 16384 255\n");
  for (int i = 1; i < 5; ++i) file["textures"][i] = file["textures"][0];
  CHECK_THROWS_WITH(parse_model(file, sandbox), "it has more than 1073741824 pixels in its textures");
}

TEST_SUITE_END();

}  // namespace orrery::test
