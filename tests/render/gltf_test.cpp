#include "model/gltf.hpp"

#include <doctest/doctest.h>

#include "support/models.hpp"

namespace orrery::test {
namespace {

render::Model parse(const nlohmann::json& file) {
  const Sandbox sandbox;
  write_model(sandbox, "model.gltf", file);
  const std::string text = file.dump();
  return render::parse_gltf(std::as_bytes(std::span(text)), sandbox / "");
}

/// Why the model is refused once the value at `pointer` is changed.
std::string refusal(const char* pointer, const nlohmann::json& value) {
  nlohmann::json file = tiles_gltf({{{}, 1, kBlue}});
  add_slide(file);
  file[nlohmann::json::json_pointer(pointer)] = value;
  try {
    parse(file);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "it was accepted";
}

}  // namespace

TEST_SUITE_BEGIN("render");

TEST_CASE("a model is centred, set down, and made to fit its target") {
  const render::Model model = parse(tiles_gltf({{{5, 2, 7}, 4, kBlue}, {{5, 3, 7}, 1, kGreen}}));
  const render::Box box =
      render::bounds_of(render::pose_model(model, render::target_from_model(model, {0.3F, 0.2F}, std::nullopt), 0));
  CHECK(glm::distance(box.low, {-0.1F, -0.1F, -0.05F}) < 1e-6F);
  CHECK(glm::distance(box.high, {0.1F, 0.1F, 0}) < 1e-6F);
}

TEST_CASE("children move with their parents, and an animation loops") {
  nlohmann::json file = tiles_gltf({{{}, 2, kBlue}, {{0, 1, 0}, 1, kGreen}});
  file["scenes"][0]["nodes"] = {0};
  file["nodes"][0]["children"] = {1};
  add_slide(file);
  const auto child_at = [&](double seconds) {
    return glm::vec3(render::pose_model(parse(file), glm::mat4(1), seconds).at(1).target_from_mesh[3]);
  };
  CHECK(glm::distance(child_at(0.05), {0.15F, 2, 0}) < 1e-5F);
  CHECK(glm::distance(child_at(1.025), {0.075F, 2, 0}) < 1e-5F);
  file["animations"][0]["samplers"][0]["interpolation"] = "STEP";
  CHECK(glm::distance(child_at(0.09), {0, 2, 0}) < 1e-5F);
}

TEST_CASE("a broken model is refused with its cause") {
  CHECK(refusal("/accessors/0/count", 10) == "an accessor reaches past the end of buffer view 0");
  CHECK(refusal("/bufferViews/0/byteOffset", 4) == "an accessor reaches past the end of buffer view 0");
  CHECK(refusal("/nodes/0/children", {0}) == "node 0 is its own ancestor, or has two parents");
  CHECK(refusal("/nodes/0/mesh", 3) == "it refers to mesh 3, which does not exist");
  CHECK(refusal("/meshes/0/primitives/0/indices", 0) == "a mesh has an index past its last vertex");
  CHECK(refusal("/meshes/0/primitives/0/mode", 1) == "its scene has no triangles");
  CHECK(refusal("/animations/0/samplers/0/output", 0) ==
        "an animation's times are out of order, or do not match its values");
  CHECK(refusal("/extensionsRequired", {"KHR_draco_mesh_compression"}) ==
        "it needs the extension KHR_draco_mesh_compression, which is not supported");
}

TEST_SUITE_END();

}  // namespace orrery::test
