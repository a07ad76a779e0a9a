#include "formats/scene_file.hpp"

#include "cli/report.hpp"
#include "formats/json_fields.hpp"
#include "formats/sealed.hpp"
#include "media/sizes.hpp"

namespace orrery::app {
namespace {

constexpr const char* kSceneVersionKey = "orrery_scene";
constexpr int kSceneVersion = 1;
constexpr double kLargestCount = 1e15;

// These are the one statement of the layout, for both directions.

void visit_scene_source(auto& fields, auto& source) {
  fields.require_one({"file", "camera", "stream", "built_in"});
  fields.text("file", source.file);
  fields.text("camera", source.camera);
  fields.text("stream", source.stream);
  fields.text("built_in", source.built_in);
  fields.number("width", source.width, kMinImageSide, kMaxImageSide);
  fields.number("height", source.height, kMinImageSide, kMaxImageSide);
  if (source.width || source.height) fields.require(source.width ? "height" : "width");
  fields.number("fps", source.fps, kMinFrameRate, kMaxFrameRate);
}

void visit_scene_target(auto& fields, auto& target) {
  fields.require_one({"picture", "png", "built_in", "chessboard", "markers"});
  fields.text("picture", target.picture);
  fields.text("built_in", target.built_in);
  fields.text("chessboard", target.chessboard);
  fields.text("markers", target.markers);
  if (!target.chessboard.empty() || !target.markers.empty()) return;
  fields.require("width_m");
  fields.number("width_m", target.width_m, 1e-3, double{kMaxTargetWidthM});
  fields.bytes("png", target.png);
}

/// An anchor's, or a mark's.
void visit_scene_pixel(auto& fields, auto& place) {
  fields.number("seconds", place.seconds, -kLargestCount, kLargestCount);
  if (!place.seconds) fields.number("frame", place.frame, 0, kLargestCount);
  for (const auto& [key, value] : {std::pair{"x", &place.pixel.x}, {"y", &place.pixel.y}}) {
    fields.require(key);
    fields.number(key, *value, -1, kMaxImageSide);
  }
}

void visit_scene_world(auto& fields, auto& world) {
  const auto mark = [](auto& own, auto& place) {
    own.require_one({"frame", "seconds"});
    visit_scene_pixel(own, place);
  };
  fields.flag("level", world.level);
  fields.list("floor", world.floor, 3, mark);
  fields.list("origin", world.origin, 1, mark);
  fields.list("scale", world.scale, 2, mark);
  if (!world.scale.empty()) fields.number("scale_m", world.metres, 1e-6, 1e6);
}

void visit_scene_model(auto& fields, auto& model) {
  fields.require_one({"file", "built_in"});
  fields.text("file", model.file);
  if (model.file.empty()) fields.choice("built_in", model.built_in, std::array{"orrery", "none"});
  fields.number("metres_per_unit", model.metres_per_unit, 1e-9, 1e9);
  fields.text("animation", model.animation);
  fields.choice("upright", model.upright, kUprightNames);
  fields.number("right_m", model.shift_m.x, -1e9, 1e9);
  fields.number("forward_m", model.shift_m.y, -1e9, 1e9);
  fields.number("lift_m", model.shift_m.z, -1e9, 1e9);
  fields.number("turn_deg", model.turn_deg, -360, 360);
  fields.number("tilt_deg", model.tilt_deg, -360, 360);
  fields.number("size", model.size, 0.01, 100);
}

void visit_scene_file(auto& fields, auto& scene) {
  fields.group("source", [&](auto& own) { visit_scene_source(own, scene.source); });
  fields.group("calibration", [&](auto& own) {
    own.require_one({"file", "fov_deg"});
    own.text("file", scene.calibration);
    if (!scene.calibration.empty()) own.text("camera", scene.calibration_camera);
    own.number("fov_deg", scene.fov_deg, kMinFieldOfView, kMaxFieldOfView);
  });
  fields.text("mask", scene.mask);
  fields.choice("track", scene.track, kTrackModeNames);
  fields.number("seed", scene.seed, 0, 0x1p64);
  fields.number("threshold_px", scene.threshold_px, kMinThresholdPx, kMaxThresholdPx);
  fields.list("targets", scene.targets, kMaxAllTargets, [](auto& own, auto& item) { visit_scene_target(own, item); });
  fields.list("anchors", scene.anchors, kMaxAnchors, [](auto& own, auto& anchor) {
    own.number("index", anchor.index, 0, kMaxAnchors - 1);
    visit_scene_pixel(own, anchor);
  });
  fields.group("world", [&](auto& own) { visit_scene_world(own, scene.world); });
  fields.list("models", scene.models, kMaxAllTargets + kMaxAnchors,
              [](auto& own, auto& model) { visit_scene_model(own, model); });
  fields.flag("true_to_scale", scene.true_to_scale);
  fields.flag("shadows", scene.shadows);
  fields.flag("occlusion", scene.occlusion);
  fields.flag("loop", scene.loop);
  fields.number("in_frame", scene.in_frame, 0, kLargestCount);
  fields.number("out_frame", scene.out_frame, static_cast<double>(scene.in_frame.value_or(0)), kLargestCount);
  fields.bytes("map", scene.map);
  fields.bytes("solve", scene.solve);
}

/// Of what it says and not of its text, so line endings, indents, the order of members and 1.0 for 1 do not count.
std::string scene_checksum(const OrderedJson& scene) {
  const nlohmann::json values = nlohmann::json(scene).flatten();
  std::uint32_t sum = 0;
  for (const auto& member : values.items()) {
    if (member.key() == "/checksum") continue;
    const nlohmann::json& value = member.value();
    sum = checksum_of(member.key() + "=", sum);
    if (value.is_string()) sum = checksum_of(value.get_ref<const std::string&>(), sum);
    if (value.is_number()) sum = checksum_of(fmt::format("{:.17g}", value.get<double>() + 0.0), sum);
    sum = checksum_of((value.is_boolean() ? value.dump() : "") + "\n", sum);
  }
  return fmt::format("{:08x}", sum);
}

OrderedJson parse_scene_json(std::string_view text) {
  constexpr int kMostParts = 10000;  // Several times as many as the largest scene has.
  using Event = OrderedJson::parse_event_t;
  int parts = 0;
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int /*depth*/, Event event, const OrderedJson& parsed) {
    if (++parts > kMostParts) throw std::invalid_argument("it has more values than any scene");
    if (event == Event::object_start) keys.emplace_back();
    if (event == Event::object_end) keys.pop_back();
    if (event == Event::key && !keys.back().insert(parsed.get<std::string>()).second)
      throw std::invalid_argument(parsed.get<std::string>().substr(0, 60) + " is given twice");
    return true;
  };
  // The parser takes a zero byte for the end.
  if (text.find('\0') != std::string_view::npos) throw std::invalid_argument("it is not text in UTF-8");
  try {
    return OrderedJson::parse(text, watch);
  } catch (const OrderedJson::parse_error& error) {
    if (error.byte > text.size()) throw std::invalid_argument("it is cut off");
    throw std::invalid_argument(
        fmt::format("line {} is not JSON in UTF-8", 1 + std::ranges::count(text.substr(0, error.byte - 1), '\n')));
  } catch (const OrderedJson::out_of_range&) {
    throw std::invalid_argument("a number is too large");
  }
}

void check_scene_values(const SceneFile& scene) {
  const auto require = [](bool holds, const char* cause) {
    if (!holds) throw std::invalid_argument(cause);
  };
  const SceneFile::Source& source = scene.source;
  const auto is_under = [&](const char* start) {
    return source.camera.starts_with(start) && source.camera.find("..") == std::string::npos;
  };
  require(source.camera.empty() || is_under("/dev/video") || is_under("/dev/v4l/"),
          "source.camera must be a device such as /dev/video0");
  require(source.stream.empty() || source.stream.find("://") != std::string::npos, "source.stream must be a URL");
  require(source.built_in.empty() || source.built_in == "demo", "source.built_in must be demo");
  for (const SceneFile::Target& target : scene.targets)
    require(target.built_in.empty() || target.built_in == "target", "a target's built_in must be target");
  require(scene.world.floor.size() != 2, "world.floor must have one pixel, or three");
  require(scene.world.scale.size() != 1, "world.scale must have two pixels");
}

}  // namespace

std::vector<std::string*> SceneFile::paths() {
  std::vector<std::string*> all{&source.file, &calibration, &mask};
  for (Target& target : targets) all.push_back(&target.picture);
  for (Model& model : models) all.push_back(&model.file);
  std::erase_if(all, [](const std::string* path) { return path->empty(); });
  return all;
}

std::string format_scene(const SceneFile& scene) {
  FieldWriter writer{{{kSceneVersionKey, kSceneVersion}, {"checksum", ""}}};
  visit_scene_file(writer, scene);
  writer.object["checksum"] = scene_checksum(writer.object);
  return writer.object.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
}

SceneFile parse_scene(std::string_view text, const std::string& name) {
  SceneFile scene;
  try {
    const OrderedJson json = parse_scene_json(text);
    if (!json.contains(kSceneVersionKey)) throw FileError(name, "it is not a scene that Orrery wrote");
    std::string checksum;
    FieldReader::read(json, "", [&](FieldReader& fields) {
      int version = 0;
      fields.number(kSceneVersionKey, version, 1, 9999);
      if (version != kSceneVersion) {
        throw FileError(name, fmt::format("the scene has version {}, and this Orrery reads only version {}", version,
                                          kSceneVersion));
      }
      fields.text("checksum", checksum);
      visit_scene_file(fields, scene);
    });
    if (!checksum.empty() && checksum != scene_checksum(json)) {
      throw FileError(name,
                      "the scene has been altered: its checksum does not fit. If you edited it, delete the line with "
                      "its checksum");
    }
    check_scene_values(scene);
  } catch (const std::invalid_argument& error) {
    throw FileError(name, std::string("the scene cannot be read: ") + error.what());
  }
  return scene;
}

bool is_own_scene(std::string_view start) {
  return start.find(fmt::format("\"{}\"", kSceneVersionKey)) != std::string_view::npos;
}

}  // namespace orrery::app
