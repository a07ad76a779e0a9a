// Writes the files that the window asks for, beside the loop. Each gets a new numbered name.
#pragma once

#include <list>

#include "media/recorder.hpp"
#include "session/frame_loop.hpp"
#include "ui/notices.hpp"
#include "ui/settings.hpp"

namespace orrery::app {

enum class Export { kPanorama, kBlender, kGltf, kColmap, kTrajectory };

class Saver {
 public:
  /// It writes the file, and returns a line that describes it.
  using Write = std::function<std::string(const std::string& path)>;

  Saver(FrameLoop& loop, const Settings& settings, Notices& notices)
      : loop_(loop), settings_(settings), notices_(notices) {}

  /// A new name after `example`, in the folder for saved files.
  std::filesystem::path new_name(const std::filesystem::path& example) const;
  std::filesystem::path panorama_example() const;
  void save(const std::filesystem::path& example, Write write);
  void save_picture(const std::filesystem::path& example, const PictureView& picture);
  /// Into `outputs`, which are named `path`. `clip` may wait for a solve.
  void render(const std::filesystem::path& path, ClipRendering rendering, std::shared_ptr<Outputs> outputs,
              std::function<std::shared_ptr<const SolvedClip>()> clip, bool required);
  /// It starts in a later `poll`, once the maps can be copied.
  void request(Export kind);

  /// Null unless it records.
  Recorder* recorder() const { return recorder_.get(); }
  void toggle_recording();

  /// Between frames: starts what was requested, and tells of what is done.
  void poll();
  /// Before the tracker forgets its maps: starts all that was requested.
  void flush();
  /// Ends the recording, and waits for every file. Throws the first failure of one that was required.
  void finish();

  /// The names of the files that are being written.
  std::vector<std::string> under_way() const;

 private:
  struct Job {
    std::filesystem::path path;
    std::future<std::string> done;
    bool blends = false;
    bool required = false;  ///< By the command line, so its failure is the run's.
    std::shared_ptr<std::atomic<float>> progress;
  };

  void start(Export kind);
  void start_panorama();
  bool blending() const;

  FrameLoop& loop_;
  const Settings& settings_;
  Notices& notices_;
  std::deque<Export> requested_;
  std::shared_ptr<Recorder> recorder_;
  std::filesystem::path recording_;
  std::list<Job> jobs_;
  std::exception_ptr failure_;
};

}  // namespace orrery::app
