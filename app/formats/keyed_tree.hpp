#pragma once

#include <yaml-cpp/yaml.h>

#include <string>

namespace orrery::app {

/// YAML, JSON, OpenCV's XML or ROS's ost.txt, all as one kind of tree. Throws a runtime error that names the line.
YAML::Node parse_keyed_tree(std::string text);

}  // namespace orrery::app
