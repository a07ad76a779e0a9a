// The demo: a hand-held camera in a study looks at a poster on the table, then turns a full circle.
#pragma once

#include "demo/film.hpp"
#include "media/source.hpp"
#include "orrery/target.hpp"

namespace orrery::app {

constexpr const char* kDemoName = "demo";
constexpr float kDemoPosterWidthM = 0.4F;
constexpr int kDemoFrames = 600;

/// Its frames are all that the tracker gets. If `endless`, the path repeats.
std::unique_ptr<Source> open_demo(bool endless);

Camera demo_camera(int width = 1280, int height = 720);

/// The room, in the poster's frame. The poster is the last board.
std::vector<Board> demo_room();

/// The truth, in the poster's frame.
Rigid demo_world_from_camera(double seconds);

/// With a white border, a quarter as wide as the marker.
Board printed_marker(const Target& marker, const Rigid& world_from_marker);

}  // namespace orrery::app
