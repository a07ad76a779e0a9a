// Options that several commands have, and kinds of option.
#pragma once

#include <CLI/CLI.hpp>

#include <algorithm>

#include "cli/command_line.hpp"
#include "cli/report.hpp"

namespace orrery::app {

/// An option that takes one of a few words.
template <class T>
CLI::Option* add_choice(CLI::App& app, const std::string& name, T& value,
                        const std::vector<std::pair<std::string, T>>& choices, const std::string& help) {
  std::string words;
  for (const auto& [word, choice] : choices) words.append(words.empty() ? "" : "|").append(word);
  const auto choose = [=, &value](const std::string& given) {
    const auto found = std::ranges::find(choices, given, &std::pair<std::string, T>::first);
    if (found == choices.end()) throw CLI::ValidationError(name, "'" + given + "' is not one of " + words);
    value = found->second;
  };
  return app.add_option_function<std::string>(name, choose, help)->type_name(words);
}

/// Unlike CLI::Range, it refuses what is not a number.
CLI::Validator between(double low, double high);

void add_backend(CLI::App& app, BackendKind& backend);
void add_seed(CLI::App& app, const std::function<void(const std::uint64_t&)>& take);
void add_mode(CLI::App& app, ModeWish& mode);
void add_overwrite(CLI::App& app, bool& overwrite);
void add_vulkan_device(CLI::App& app, std::string& name);

/// False if it printed the help or the version instead.
bool parse_arguments(CLI::App& app, std::vector<std::string> arguments);

}  // namespace orrery::app
