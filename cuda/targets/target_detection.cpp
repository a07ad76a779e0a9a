#include "targets/target_detection.hpp"

namespace orrery {

const char* describe(TargetRefusal refusal) {
  constexpr std::array kCauses{"it was not detected",
                               "too few of its patches match the frame",
                               "no pose fits its patches",
                               "too little of it is present",
                               "its patches leave its corners uncertain",
                               "the pose misses its patches by more than the threshold",
                               "its pattern repeats, and it may have slipped",
                               "another picture that looks like it is there",
                               "the frame shows its mirror image",
                               ""};
  return kCauses.at(static_cast<std::size_t>(refusal));
}

}  // namespace orrery
