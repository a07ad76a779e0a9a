#include <fmt/format.h>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "files/new_file.hpp"
#include "formats/map_file.hpp"
#include "outputs/sinks.hpp"

namespace orrery::app {
namespace {

/// A map is of no use in another frame than the one that was chosen, so unlike the other outputs it has no fallback.
class MapSink final : public Sink {
 public:
  using Sink::Sink;

  void finish(const FinishedRun& run) override {
    Solution solution = run.tracker.solve(SolveFor::kPoses);
    if (solution.hurried && would_replace_data(path()))
      throw FileError(path(), "the solve was cut short, so the earlier map was kept");
    set_world(run.setup.world, run.journal, solution);
    const SavedMap map = run.tracker.save_map(solution);
    write_file(path(), format_map(map));
    const auto anchors = std::ranges::count_if(map.anchors, [](const auto& anchor) { return anchor.has_value(); });
    say(fmt::format("saved the map to {}, with {} points and {} anchor{}", path(), map.points.size(), anchors,
                    anchors == 1 ? "" : "s"));
  }
};

}  // namespace

std::unique_ptr<Sink> map_sink(const std::string& path) { return std::make_unique<MapSink>(path); }

}  // namespace orrery::app
