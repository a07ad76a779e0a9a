#include "ui/file_dialog.hpp"

#include <algorithm>
#include <set>

#include "files/files.hpp"
#include "ui/widgets.hpp"

namespace orrery::app {
namespace {

namespace fs = std::filesystem;

fs::path home_folder() {
  const char* home = std::getenv("HOME");
  return home == nullptr ? "/" : home;
}

/// Any other file can still be typed.
bool is_listed(const std::string& name, FileKind wanted) {
  static const std::set<std::string> kVideos{".3gp", ".apng",  ".avi", ".flv",  ".gif", ".h264", ".hevc", ".m2ts",
                                             ".m4v", ".mjpeg", ".mkv", ".mov",  ".mp4", ".mpeg", ".mpg",  ".mts",
                                             ".mxf", ".ogv",   ".ts",  ".webm", ".wmv", ".y4m"};
  const FileKind kind = kind_of_file(name);
  const bool video = kVideos.contains(lower_case_extension(name));
  if (wanted == FileKind::kModel && (video || kind == FileKind::kPicture)) return true;
  if (wanted == FileKind::kSceneToSave) return kind == FileKind::kScene;
  if (wanted == FileKind::kPhotoFolder) return kind == FileKind::kPicture;
  if (wanted != FileKind::kAny) return kind == wanted;
  return kind != FileKind::kSource || video;
}

const char* prompt_for(FileKind kind) {
  if (kind == FileKind::kPicture) return "A picture to track";
  if (kind == FileKind::kModel) return "A model (.glb or .gltf), an image or a video";
  if (kind == FileKind::kCalibration) return "A calibration: .yml, .xml, .json, or COLMAP's cameras.txt";
  if (kind == FileKind::kPhotoFolder) return "A folder of photos for a panorama";
  if (kind == FileKind::kSaveFolder) return "The folder for saved files";
  if (kind == FileKind::kSceneToSave) return "The name to save the scene under";
  return "A video, a folder of photos, a scene, a picture to track, a model or a calibration";
}

const char* folder_label(FileKind kind) {
  if (kind == FileKind::kPhotoFolder) return "Stitch this folder's photos";
  return kind == FileKind::kAny ? "Play this folder's photos" : "Save in this folder";
}

}  // namespace

FileDialog::FileDialog(FileKind kind, const fs::path& folder) : kind_(kind) {
  std::error_code ignored;
  enter(fs::is_directory(folder, ignored) ? folder : fs::current_path(ignored));
}

void FileDialog::enter(const fs::path& folder) {
  folder_ = (folder / "").lexically_normal().parent_path();
  entries_.clear();
  has_images_ = false;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code ignored;
    const Entry own{entry->path().filename(), entry->is_directory(ignored)};
    if (own.name.starts_with('.') || !(own.is_folder || is_listed(entry->path(), kind_))) continue;
    entries_.push_back(own);
    has_images_ = has_images_ || (!own.is_folder && names_image(own.name));
  }
  problem_ = error ? error.message() : "";
  std::ranges::sort(entries_, {},
                    [](const Entry& entry) { return std::pair(!entry.is_folder, natural_key(entry.name)); });
  typed_.fill(0);
  if (kind_ == FileKind::kSceneToSave)
    unused_name_like(folder_ / "scene.orrery").filename().string().copy(typed_.data(), typed_.size() - 1);
  focus_ = true;
}

std::optional<std::string> FileDialog::follow(const std::string& text) {
  if (text.find("://") != std::string::npos) return text;
  const fs::path path = text == "~" || text.starts_with("~/")
                            ? home_folder() / text.substr(lesser<std::size_t>(text.size(), 2))
                            : folder_ / text;
  if (std::error_code ignored; !fs::is_directory(path, ignored)) return path.lexically_normal();
  enter(path);
  return std::nullopt;
}

std::optional<std::string> FileDialog::show_entries() {
  std::optional<std::string> clicked;
  ImGui::PushID(folder_.c_str());  // So that each folder starts at its top.
  ImGui::BeginChild("entries", {0, -ImGui::GetFrameHeightWithSpacing()}, true);
  if (!problem_.empty()) paragraph(problem_, kBadColour);
  if (problem_.empty() && entries_.empty() && !is_for_saving(kind_)) aside("There is nothing here to open.");
  ImGuiListClipper clipper;
  for (clipper.Begin(static_cast<int>(entries_.size())); clipper.Step();) {
    for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
      const Entry& entry = entries_[i];
      ImGui::PushStyleColor(ImGuiCol_Text, entry.is_folder ? kAccentColour : ImGui::GetColorU32(ImGuiCol_Text));
      // One click opens, so the second of a double click must not open what comes under it.
      if (list_row(entry.name + (entry.is_folder ? "/" : ""), false, ImGuiSelectableFlags_DontClosePopups) &&
          ImGui::GetIO().MouseClickedLastCount[0] < 2)
        clicked = folder_ / entry.name;
      ImGui::PopStyleColor();
    }
  }
  ImGui::EndChild();
  ImGui::PopID();
  return clicked;
}

std::optional<std::string> FileDialog::show() {
  aside(prompt_for(kind_));
  if (button("Up")) enter(folder_.parent_path());
  ImGui::SameLine();
  if (button("Home")) enter(home_folder());
  ImGui::SameLine();
  ImGui::TextUnformatted(folder_.c_str());
  if (std::exchange(focus_, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(row_share(1));
  const bool entered =
      ImGui::InputTextWithHint("##path", "Or type a path or a stream's URL, and press Enter", typed_.data(),
                               typed_.size(), ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  const std::optional<std::string> clicked = show_entries();
  if (button("Cancel")) return "";
  const bool takes_folder =
      kind_ == FileKind::kSaveFolder || ((kind_ == FileKind::kAny || kind_ == FileKind::kPhotoFolder) && has_images_);
  ImGui::SameLine();
  if (takes_folder && (button(folder_label(kind_), 0, true) || (entered && typed_[0] == 0))) return folder_;
  if ((kind_ == FileKind::kSceneToSave && button("Save", 0, true)) || entered) return follow(typed_.data());
  return clicked ? follow(*clicked) : std::nullopt;
}

}  // namespace orrery::app
