#include "ui/settings.hpp"

#include <dirent.h>
#include <sys/file.h>

#include <nlohmann/json.hpp>

#include <algorithm>

#include "cli/report.hpp"
#include "files/files.hpp"

namespace orrery::app {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int kVersion = 1;
constexpr std::size_t kMaxSettingsBytes = 1 << 20;
constexpr std::array<std::string_view, 5> kViewNames{"ar", "panorama", "outside", "side", "depth"};

/// Calls `visit(key, value, is_valid)` for each setting. `view` stands in for the view, by its name.
template <class Visit>
void for_each_setting(Settings& settings, std::string& view, Visit visit) {
  const auto any = [](const auto& /*value*/) { return true; };
  const auto side = [](int pixels) { return pixels >= 200 && pixels <= 16384; };
  visit("width", settings.window.width, side);
  visit("height", settings.window.height, side);
  visit("zoom", settings.zoom, [](float zoom) { return zoom >= kLeastZoom && zoom <= kMostZoom; });
  visit("view", view, [](const std::string& name) { return std::ranges::count(kViewNames, name) > 0; });
  visit("outside", settings.outside, any);
  visit("panel", settings.panel, any);
  visit("markers", settings.markers, any);
  visit("mirror", settings.mirror, any);
  visit("open_folder", settings.open_folder, any);
  visit("save_folder", settings.save_folder, any);
  visit("calibrations", settings.calibrations, any);
}

std::string name_of(View view) { return std::string(kViewNames.at(static_cast<std::size_t>(view))); }

Settings to_settings(const Json& file, const std::string& name) {
  Settings settings;
  std::string view = name_of(settings.view);
  for_each_setting(settings, view, [&]<class T>(const char* key, T& value, auto is_valid) {
    if (!file.contains(key)) return;
    try {
      if (const T given = file[key].get<T>(); is_valid(given)) {
        value = given;
        return;
      }
    } catch (const Json::exception&) {  // As for a value out of range.
    }
    warn(name + ": the value of \"" + key + "\" makes no sense, so its default is used");
  });
  settings.view = static_cast<View>(std::ranges::find(kViewNames, view) - kViewNames.begin());
  return settings;
}

Json to_json(Settings settings) {
  Json file = Json::object();
  std::string view = name_of(settings.view);
  for_each_setting(settings, view, [&](const char* key, const auto& value, auto is_valid) {
    if (is_valid(value)) file[key] = value;
  });
  return file;
}

/// Changes in `file` what differs between `before` and `now`, and adds what it lacks. The rest may be another window's.
void carry_changes(const Json& before, const Json& now, Json& file) {
  for (const auto& [key, value] : now.items()) {
    const Json old = before.value(key, Json());
    Json& stored = file[key];
    if (value.is_object() && stored.is_object()) {
      for (const auto& [name, entry] : old.items()) {
        if (!value.contains(name)) stored.erase(name);
      }
      for (const auto& [name, entry] : value.items()) {
        if (old.value(name, Json()) != entry) stored[name] = entry;
      }
    } else if (value != old || stored.is_null()) {
      stored = value;
    }
  }
}

/// Empties `path` if the file must not be written.
Json read_stored(fs::path& path) {
  std::error_code error;
  if (!fs::exists(path, error)) return Json::object();
  try {
    const auto shallow = [&](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
      if (depth > 64) throw FileError(path, "it is nested too deeply");  // It is written back by recursion.
      return true;
    };
    Json file = Json::parse(read_file(path, kMaxSettingsBytes), shallow, false, true);
    if (!file.is_object()) throw FileError(path, "it is not a JSON object");
    if (!file.contains("version") || !file["version"].is_number()) throw FileError(path, "it has no version");
    if (file["version"] > kVersion)
      warn(std::exchange(path, {}).string() + ": a later Orrery wrote it, so changes of the settings are not kept");
    return file;
  } catch (const FileError& failure) {
    const fs::path aside = unused_name_like(path.parent_path() / "settings-unread.json");
    fs::rename(path, aside, error);
    warn(failure.what() + ("; the defaults are used" + (error ? "" : ", and the file is now " + aside.string())));
    if (error) path.clear();
    return Json::object();
  }
}

}  // namespace

fs::path SettingsFile::usual_path() {
  const char* config = std::getenv("XDG_CONFIG_HOME");
  const char* home = std::getenv("HOME");
  if (config != nullptr && fs::path(config).is_absolute()) return fs::path(config) / "orrery/settings.json";
  return home == nullptr || *home == 0 ? fs::path() : fs::path(home) / ".config/orrery/settings.json";
}

SettingsFile::SettingsFile(fs::path path) : path_(std::move(path)) {
  const std::string name = path_;
  stored_ = to_settings(read_stored(path_), name);
}

void SettingsFile::store(const Settings& settings) {
  if (path_.empty() || settings == stored_) return;
  const Json before = to_json(std::exchange(stored_, settings));
  make_folder(path_.parent_path());
  // Closing the folder ends the lock.
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path_.parent_path().c_str()), closedir);
  if (folder) flock(dirfd(folder.get()), LOCK_EX);
  Json file = read_stored(path_);
  if (path_.empty()) return;
  file["version"] = kVersion;
  carry_changes(before, to_json(settings), file);
  write_file(path_, file.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace orrery::app
