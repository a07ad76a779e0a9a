// A folder with a PNG for each frame.
#pragma once

#include "files/new_file.hpp"
#include "outputs/encoders.hpp"

namespace orrery::app {

/// Images are encoded beside the loop, so a failure is thrown by a later call.
class ImageSequence {
 public:
  /// It replaces the `earlier` files all at once, at the end. With none, each image appears as it is made.
  ImageSequence(std::filesystem::path folder, std::vector<std::filesystem::path> earlier);

  /// After a failure that leaves the earlier files, the rest of these are of no use.
  bool given_up() const { return given_up_; }

  /// `encode` is called on another thread.
  void add(long frame, std::function<std::string()> encode);
  /// Another file of the set.
  void add(const std::filesystem::path& file, std::function<std::string()> encode);
  void finish();

 private:
  std::filesystem::path path_of(long frame) const;
  void attempt(const std::function<void()>& work);

  std::filesystem::path folder_;
  std::optional<NewFileSet> set_;
  bool given_up_ = false;
  Encoders encoders_;  ///< After the set, so that they end first.
};

}  // namespace orrery::app
