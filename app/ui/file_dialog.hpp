// Chooses a file, by browsing or by typing its path.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ui/desk.hpp"

namespace orrery::app {

inline bool is_for_saving(FileKind kind) { return kind == FileKind::kSaveFolder || kind == FileKind::kSceneToSave; }

class FileDialog {
 public:
  /// It starts in `folder`, or else in the current one.
  FileDialog(FileKind kind, const std::filesystem::path& folder);

  FileKind kind() const { return kind_; }
  const std::filesystem::path& folder() const { return folder_; }

  /// Within a dialog. Returns the choice once there is one, which is empty if it was cancelled.
  std::optional<std::string> show();

 private:
  struct Entry {
    std::string name;
    bool is_folder;
  };

  void enter(const std::filesystem::path& folder);
  /// Enters a folder, or returns anything else.
  std::optional<std::string> follow(const std::string& text);
  std::optional<std::string> show_entries();

  FileKind kind_;
  std::filesystem::path folder_;
  std::vector<Entry> entries_;
  std::string problem_;
  std::array<char, 4096> typed_{};
  bool focus_ = true, has_images_ = false;
};

}  // namespace orrery::app
