#include "ui/settings.hpp"

#include <doctest/doctest.h>

#include "support/program.hpp"
#include "ui/notices.hpp"

namespace orrery::test {

TEST_SUITE_BEGIN("formats");

TEST_CASE("settings of version 1 open whole, and are written back with what this version does not know") {
  const Sandbox sandbox;
  sandbox.write("settings.json",
                R"({"version": 1, "width": 900, "height": 700, "zoom": 1.5, "view": "outside", "outside": true,
    "panel": false, "markers": false, "mirror": true, "open_folder": "/a b", "save_folder": "/ü", "calibrations": {"Cam": "/c.yml"}, "later": [7]})");
  app::Settings expected{{900, 700}, 1.5F, app::View::kOutside, true, false, false, true,
                         "/a b",     "/ü", {{"Cam", "/c.yml"}}};
  app::SettingsFile file(sandbox / "settings.json");
  CHECK(file.stored() == expected);
  expected.view = app::View::kAr;
  file.store(expected);
  CHECK(app::SettingsFile(sandbox / "settings.json").stored() == expected);
  CHECK(has(sandbox.read("settings.json"), "\"later\""));
}

TEST_CASE("settings that make no sense, cannot be read or are from a later version give a warning, and are not lost") {
  const Sandbox sandbox;
  app::Notices notices;
  const auto open_and_store = [&](const std::string& text) {
    sandbox.write("settings.json", text);
    app::SettingsFile file(sandbox / "settings.json");
    app::Settings stored = file.stored();
    file.store({.mirror = true});
    return stored;
  };
  CHECK(open_and_store(R"({"version": 1, "width": -5, "zoom": "big", "view": "upside down", "panel": false})") ==
        app::Settings{.panel = false});
  CHECK(notices.current().size() == 3);
  CHECK(open_and_store("{\"version\": 1, \"wid") == app::Settings{});
  CHECK(has(notices.current().back().text, "it is not a JSON object"));
  CHECK(sandbox.read("settings-unread-1.json") == "{\"version\": 1, \"wid");
  CHECK(app::SettingsFile(sandbox / "settings.json").stored().mirror);
  const std::string later = R"({"version": 2, "panel": false})";
  CHECK(open_and_store(later) == app::Settings{.panel = false});
  CHECK(has(notices.current().back().text, "a later Orrery wrote it"));
  CHECK(sandbox.read("settings.json") == later);
}

TEST_CASE("two windows keep each other's settings") {
  const Sandbox sandbox;
  const std::filesystem::path path = sandbox / "settings.json";
  app::SettingsFile(path).store({.calibrations = {{"Old", "/old.yml"}, {"Kept", "/kept.yml"}}});
  app::SettingsFile first(path);
  app::SettingsFile second(path);
  app::Settings of_first = first.stored();
  app::Settings of_second = second.stored();
  of_first.mirror = true;
  of_first.calibrations["First"] = "/1.yml";
  of_first.calibrations.erase("Old");
  first.store(of_first);
  of_second.panel = false;
  of_second.calibrations["Second"] = "/2.yml";
  second.store(of_second);
  of_first.zoom = 2;
  first.store(of_first);
  CHECK(app::SettingsFile(path).stored() ==
        app::Settings{.zoom = 2,
                      .panel = false,
                      .mirror = true,
                      .calibrations = {{"First", "/1.yml"}, {"Kept", "/kept.yml"}, {"Second", "/2.yml"}}});
}

TEST_SUITE_END();

}  // namespace orrery::test
