// A poster before a camera at rest, on which the program draws a model.
#pragma once

#include <doctest/doctest.h>

#include "support/models.hpp"
#include "support/targets.hpp"

namespace orrery::test {

using Json = nlohmann::json;

inline const Rgba kWhite = pack_rgba(255, 255, 255);
inline const Rgba kRed = pack_rgba(255, 0, 0);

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

inline Json& attributes_of(Json& model) { return model["meshes"][0]["primitives"][0]["attributes"]; }
inline Json& surface_of(Json& model, int material = 0) { return model["materials"][material]["pbrMetallicRoughness"]; }

/// White, and not unlit.
inline Json lit_tile(Vec3 centre, float side, float metallic, float roughness) {
  Json model = tiles_gltf({{centre, side, kWhite}});
  model["materials"][0].erase("extensions");
  surface_of(model).update({{"metallicFactor", metallic}, {"roughnessFactor", roughness}});
  attributes_of(model)["TEXCOORD_0"] = 3;
  return model;
}

inline int difference(Rgba a, Rgba b) {
  return std::max({std::abs(channel(a, 0) - channel(b, 0)), std::abs(channel(a, 1) - channel(b, 1)),
                   std::abs(channel(a, 2) - channel(b, 2))});
}

}  // namespace orrery::test
