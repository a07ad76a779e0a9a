// What must hold for any input, tried on seeded random ones.
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formats/calibration.hpp"
#include "formats/matches.hpp"
#include "fuzz/parsers.hpp"
#include "support/program.hpp"

namespace orrery::test {
namespace {

std::string mutated(std::string bytes, Random& random) {
  const std::array<std::string, 10> tokens{"-1", "0", "1e39", "nan", "4294967296", "[", "}", "\"", ",", "\n"};
  for (int edits = 1 + random.below(3); edits > 0 && !bytes.empty(); --edits) {
    const int at = random.below(static_cast<int>(bytes.size()));
    const int kind = random.below(4);
    if (kind == 0) bytes[at] = static_cast<char>(random.below(256));
    if (kind == 1) bytes.erase(at, random.below(12));
    if (kind == 2) bytes.replace(at, random.below(2), tokens.at(random.below(tokens.size())));
    if (kind == 3) bytes.insert(at, bytes.substr(random.below(at + 1), random.below(30)));
  }
  return bytes;
}

}  // namespace

TEST_SUITE_BEGIN("properties");

TEST_CASE("every parser takes its samples, and survives what the fuzzer found and any damage to either") {
  for (const std::string parser : kParsers) {
    int samples = 0;
    for (const auto& entry : std::filesystem::directory_iterator(std::filesystem::path(ORRERY_FUZZ_INPUTS) / parser)) {
      CAPTURE(entry.path());
      const std::string bytes = app::read_file(entry.path(), 1 << 20);
      const bool is_sample = entry.path().filename().string().starts_with("sample");
      CHECK(feed_parser(parser, bytes) >= is_sample);
      samples += is_sample ? 1 : 0;
      for (int seed = 0; seed < 100; ++seed) {
        CAPTURE(seed);
        Random random(seed, bytes.size());
        CHECK_NOTHROW(feed_parser(parser, mutated(bytes, random)));
      }
    }
    CHECK(samples > 0);
  }
}

TEST_CASE("a table of matches reads the same in any mix of styles") {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed, 0);
    const auto pick = [&](std::initializer_list<const char*> all) {
      return std::string(all.begin()[random.below(static_cast<int>(all.size()))]);
    };
    const std::string separator = pick({",", ", ", ";", "\t", " ", "   "});
    const std::string end = pick({"\n", "\r\n"});
    const bool commas = separator[0] != ',' && random.below(2) == 0;
    const bool header = random.below(3) > 0;
    std::array<int, 5> order{0, 1, 2, 3, 4};
    for (int i = 4; header && i > 0; --i) std::swap(order.at(i), order.at(random.below(i + 1)));
    std::string text = pick({"", "\xEF\xBB\xBF"}) + pick({"", "Survey of the hall", "# made today"}) + end;
    const auto add_row = [&](const auto& cell) {
      std::vector<std::string> cells;
      cells.reserve(order.size());
      for (const int column : order) cells.push_back(cell(column));
      text += fmt::format("{}{}{}", fmt::join(cells, separator), end, pick({"", "", "\n", "# note\n"}));
    };
    if (header) add_row([&](int column) { return pick({"xyzuv", "XYZUV"}).substr(column, 1); });
    app::MatchList truth;
    for (int row = 0; row < 4; ++row) {
      std::array<double, 5> v{};
      for (double& value : v) value = (random.below(80000) - 40000) / 16.0;
      truth.points.push_back({v[0], v[1], v[2]});
      truth.pixels.push_back({static_cast<float>(v[3]), static_cast<float>(v[4])});
      add_row([&](int column) {
        std::string cell = fmt::format("{}", v.at(column));
        std::ranges::replace(cell, '.', commas ? ',' : '.');
        return cell;
      });
    }
    CAPTURE(text);
    CHECK(app::format_matches(app::parse_matches(text, "table")) == app::format_matches(truth));
  }
}

TEST_CASE("a calibration that is turned and rescaled sends every ray to the turned and rescaled pixel") {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed, 0);
    const auto small = [&] { return random.uniform(-0.01F, 0.01F); };
    const Lens lens = seed % 2 == 0 ? Lens{10 * small(), small(), small(), small(), small()}.with_fold()
                                    : Lens::of(FisheyeLens{small(), small(), small(), small()});
    const Camera stored{640,
                        480,
                        random.uniform(400, 600),
                        random.uniform(400, 600),
                        random.uniform(290, 350),
                        random.uniform(210, 270),
                        0,
                        lens};
    const app::Uprighting turn{true, random.below(2) == 0, random.below(2) == 0};
    const int step = 40 + random.below(400);
    const Camera upright =
        app::parse_calibration(app::format_calibration(stored), "file", "", {3 * step, 4 * step, turn});
    const Vec2 ray{random.uniform(-0.5F, 0.5F), random.uniform(-0.4F, 0.4F)};
    const Vec2 pixel = stored.to_pixel(ray);
    const Vec2 expected =
        rescale_pixel({turn.mirror_x ? 479 - pixel.y : pixel.y, turn.mirror_y ? 639 - pixel.x : pixel.x},
                      static_cast<float>(step) / 160);
    CHECK(norm(upright.to_pixel({turn.mirror_x ? -ray.y : ray.y, turn.mirror_y ? -ray.x : ray.x}) - expected) < 0.002F);
  }
}

TEST_CASE("numbered names sort by their numbers") {
  Random random(1, 0);
  for (int i = 0; i < 1000; ++i) {
    const int a = random.below(1 << random.below(30));
    const int b = random.below(1 << random.below(30));
    const auto key = [&](const char* stem, int number) {
      return app::natural_key(fmt::format("{}{:0{}}.jpg", stem, number, 1 + random.below(8)));
    };
    CHECK((key("IMG_", a) < key("img_", b)) == (a < b));
  }
}

TEST_SUITE_END();

}  // namespace orrery::test
