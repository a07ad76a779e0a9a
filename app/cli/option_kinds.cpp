#include "cli/option_kinds.hpp"

#include <sstream>

#include "media/sizes.hpp"

namespace orrery::app {

CLI::Validator between(double low, double high) {
  const auto check = [=](const std::string& text) {
    double value = 0;
    if (CLI::detail::lexical_cast(text, value) && value >= low && value <= high) return std::string();
    std::ostringstream message;
    message.precision(7);
    message << "'" << text << "' is not a number from " << low << " to " << high;
    return message.str();
  };
  return {check, ""};
}

void add_backend(CLI::App& app, BackendKind& backend) {
  add_choice(app, "--backend", backend,
             {{"auto", BackendKind::kAuto}, {"cuda", BackendKind::kCuda}, {"cpu", BackendKind::kCpu}},
             "Where the vision runs (auto)");
}

void add_seed(CLI::App& app, const std::function<void(const std::uint64_t&)>& take) {
  app.add_option_function("--seed", take, "The same input, seed and back end give the same output (0)")->type_name("N");
}

void add_mode(CLI::App& app, ModeWish& mode) {
  const auto take_size = [&mode](const std::string& text) {
    std::istringstream words(text);
    auto& [width, height] = mode.size.emplace();
    char sign = 0;
    if (!(words >> width >> sign >> height) || !words.eof() || (sign != 'x' && sign != 'X') ||
        std::min(width, height) < kMinImageSide || std::max(width, height) > kMaxImageSide)
      throw CLI::ValidationError("--size", "'" + text + "' is not a size such as 1280x720");
  };
  app.add_option_function<std::string>("--size", take_size, "Of a camera's frames; orrery doctor lists its modes")
      ->type_name("WxH");
  app.add_option("--fps", mode.rate, "Frames a second, of a camera or a folder (30)")
      ->type_name("N")
      ->check(between(kMinFrameRate, kMaxFrameRate));
}

void add_overwrite(CLI::App& app, bool& overwrite) {
  app.add_flag("--overwrite", overwrite, "Allow replacing files that Orrery did not write");
}

void add_vulkan_device(CLI::App& app, std::string& name) {
  app.add_option("--vulkan-device", name, "Draw on the device whose name contains this")->type_name("NAME");
}

bool parse_arguments(CLI::App& app, std::vector<std::string> arguments) {
  app.set_version_flag("--version", "orrery " ORRERY_VERSION);
  app.get_formatter()->column_width(38);
  if (std::ranges::count(arguments, "") > 0) throw UsageError("an argument is empty");
  std::ranges::reverse(arguments);  // As CLI11 takes them.
  try {
    app.parse(arguments);
    return true;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
}

}  // namespace orrery::app
