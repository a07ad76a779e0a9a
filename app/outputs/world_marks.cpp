#include "outputs/world_marks.hpp"

#include <fmt/format.h>

#include "outputs/journal.hpp"

namespace orrery::app {
namespace {

/// The index of its frame in the journal's solution. Throws if that has none.
std::size_t frame_of(const WorldMark& mark, const Journal& journal, const Solution& solution) {
  if (mark.seconds) {
    for (std::size_t i = solution.frames.size(); i > 0; --i) {
      if (std::abs(journal.source_seconds(solution.frames[i - 1].time) - *mark.seconds) < kSameFrameSeconds)
        return i - 1;
    }
    throw std::runtime_error(
        fmt::format("the frame at {:.2f} s was marked, and is not among those that were solved", *mark.seconds));
  }
  const long index = mark.frame - journal.first_frame();
  if (index < 0 || index >= std::ssize(solution.frames)) {
    throw std::runtime_error(fmt::format("frame {} was marked, and those from {} to {} were solved", mark.frame,
                                         journal.first_frame(),
                                         journal.first_frame() + std::ssize(solution.frames) - 1));
  }
  return index;
}

}  // namespace

void set_world(const WorldMarks& marks, const Journal& journal, Solution& solution) {
  if (!marks.any()) return;
  const auto find = [&](const WorldMark& mark) { return FramePixel{frame_of(mark, journal, solution), mark.pixel}; };
  WorldChoice choice{.level = marks.level || !marks.floor.empty() || solution.world_target < 0};
  for (const WorldMark& mark : marks.floor) choice.floor.push_back(find(mark));
  if (!marks.origin.empty()) choice.origin = find(marks.origin.front());
  if (!marks.scale.empty()) choice.scale = {find(marks.scale.at(0)), find(marks.scale.at(1)), marks.metres};
  solution.set_world(choice);
}

}  // namespace orrery::app
