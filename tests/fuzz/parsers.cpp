#include "fuzz/parsers.hpp"

#include <algorithm>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "files/shell.hpp"
#include "formats/calibration.hpp"
#include "formats/json.hpp"
#include "formats/map_file.hpp"
#include "formats/matches.hpp"
#include "formats/scene_file.hpp"
#include "formats/solve_file.hpp"
#include "media/model_file.hpp"
#include "model/pose.hpp"
#include "target/markers.hpp"
#include "target/target_file.hpp"
#include "ui/settings.hpp"

namespace orrery::test {
namespace {

void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

const app::TemporaryFolder& scratch_folder() {
  static const app::TemporaryFolder kFolder;
  return kFolder;
}

void feed_calibration(const std::string& bytes) {
  const bool turned = bytes.size() % 2 == 1;
  const app::FrameShape frames{turned ? 480 : 640, turned ? 640 : 480, {turned, turned}};
  const Camera camera = app::parse_calibration(bytes, "file", "", frames);
  expect(camera.fx > 0 && camera.fy > 0 && camera.shows({camera.cx, camera.cy}), "an impossible camera");
  const std::string written = app::format_calibration(camera);
  expect(written.find("nan") == std::string::npos && written.find("inf") == std::string::npos, "not finite");
  const Camera again = app::parse_calibration(written, "file", "", frames);
  expect(again.fx == camera.fx && again.lens.k1 == camera.lens.k1, "it does not read back");
}

void feed_gltf(const std::string& bytes) {
  render::Model model;
  try {
    model = app::parse_model(std::as_bytes(std::span(bytes)), scratch_folder() / "");
  } catch (const std::runtime_error& error) {
    throw app::FileError("file", error.what());
  }
  for (const std::vector<render::Primitive>& mesh : model.meshes) {
    for (const render::Primitive& part : mesh) {
      for (std::uint32_t i = 0; i < part.index_count; ++i)
        expect(model.indices.at(part.first_index + i) < part.vertex_count, "an index is past its vertices");
    }
  }
  const glm::mat4 fit = render::target_from_model(model, {0.2F, 0.2F}, std::nullopt);
  for (int animation = render::kAllAnimations; animation < std::ssize(model.animations); ++animation)
    render::pose_model(model, fit, animation, 0.07);
}

/// Hardly any change gets past a checksum, so the body is also given a header that suits it.
void feed_sealed(const std::string& bytes, std::string (*with_body)(std::string_view),
                 void (*feed)(const std::string&)) {
  try {
    feed(with_body(bytes.substr(std::min(with_body("").size(), bytes.size()))));
  } catch (const app::FileError&) {
    // The bytes as they are decide whether they are accepted.
  }
  feed(bytes);
}

void feed_map(const std::string& bytes) {
  feed_sealed(bytes, app::map_with_body, [](const std::string& file) {
    expect(app::format_map(app::parse_map(file, "file")).size() == file.size(), "it is written otherwise");
  });
}

/// As the window and the exports do.
void use_solution(Solution solution) {
  const std::size_t last = solution.frames.size() - 1;
  const Vec2 pixel = 0.5F * to_vec2(solution.camera.width, solution.camera.height);
  for (const std::size_t frame : {std::size_t{0}, last / 2, last}) {
    solution.surface_at(frame, pixel);
    solution.place_anchor(1, frame, pixel);
  }
  solution.map_seen_from(solution.mapped_frames());
  try {
    solution.set_world({.level = true, .origin = FramePixel{last, pixel}});
  } catch (const std::runtime_error&) {
    // The footage need not tell that.
  }
}

void feed_solve(const std::string& bytes) {
  feed_sealed(bytes, app::solve_with_body, [](const std::string& file) {
    const app::KeptSolve solve = app::parse_solve(file, "file");
    const std::string again = app::format_solve(solve);
    // The first version ends before the count of its thumbnails.
    expect(again.size() == file.size() || (again.size() == file.size() + 4 && again.ends_with(std::string(4, '\0'))),
           "it is written otherwise");
    use_solution(solve.solution);
  });
}

void feed_scene(const std::string& bytes) {
  const std::string written = app::format_scene(app::parse_scene(bytes, "file"));
  try {
    expect(app::format_scene(app::parse_scene(written, "file")) == written, "it reads back otherwise");
  } catch (const app::FileError& error) {
    throw std::logic_error(error.what());
  }
}

void feed_matches(const std::string& bytes) {
  const std::string written = app::format_matches(app::parse_matches(bytes, "file"));
  try {
    expect(app::format_matches(app::parse_matches(written, "file")) == written, "it reads back otherwise");
  } catch (const app::FileError& error) {
    throw std::logic_error(error.what());
  }
}

void feed_settings(const std::string& bytes) {
  const std::filesystem::path path = scratch_folder() / "settings/settings.json";
  std::filesystem::remove_all(path.parent_path());
  app::make_folder(path.parent_path());
  app::write_file(path, bytes);
  app::SettingsFile file(path);
  app::Settings settings = file.stored();
  expect(settings.window.width >= 200 && settings.zoom > 0, "an impossible setting");
  if (!std::filesystem::exists(path)) throw app::FileError("file", "it was moved aside");
  settings.mirror = !settings.mirror;
  file.store(settings);
  expect(app::read_file(path, 1 << 30) == bytes || app::SettingsFile(path).stored() == settings, "a setting was lost");
}

/// What is read from a file's name or an option's value.
void feed_words(const std::string& bytes) {
  expect(app::natural_key(bytes).size() >= bytes.size(), "a key lost a part of its name");
  expect(app::width_in_name(bytes).value_or(1) > 0, "a width that is not positive");
  expect(app::json_number("{\"name\": " + app::json_string(bytes) + ", \"n\": 1}", "n") == 1, "a name broke its JSON");
  if (app::names_markers(bytes)) {
    const app::NamedMarkers markers = app::parse_markers(bytes, "option");
    expect(marker_target(markers.set, markers.side_m, 1).width_m > 0, "no markers");
    return expect(app::parse_markers(app::format_markers(markers), "option").set.last_id == markers.set.last_id,
                  "they read back otherwise");
  }
  const Chessboard board = app::parse_chessboard(bytes, "option");
  expect(std::ssize(chessboard_points(board)) == board.columns * board.rows && board.square_m > 0, "no board");
}

}  // namespace

bool feed_parser(const std::string& parser, const std::string& bytes) {
  constexpr std::array kFeeds{feed_calibration, feed_gltf,     feed_map,   feed_matches,
                              feed_scene,       feed_settings, feed_solve, feed_words};
  try {
    kFeeds.at(std::ranges::find(kParsers, parser) - kParsers.begin())(bytes);
    return true;
  } catch (const app::FileError&) {
    return false;
  } catch (const app::UsageError&) {
    return false;
  }
}

}  // namespace orrery::test
