// The outputs that the command line can ask for.
#pragma once

#include "media/source.hpp"
#include "outputs/sink.hpp"

namespace orrery::app {

// Written frame by frame.
std::unique_ptr<Sink> log_sink(const std::string& path, const std::string& backend);
std::unique_ptr<Sink> frames_sink(const std::string& folder);
std::unique_ptr<Sink> depth_sink(const std::string& folder);
std::unique_ptr<Sink> video_sink(const std::string& path, const SourceInfo& source);

// Written from the solution.
std::unique_ptr<Sink> final_log_sink(const std::string& path, const std::string& backend);
std::unique_ptr<Sink> trajectory_sink(const std::string& path);
std::unique_ptr<Sink> camera_sink(const std::string& path);
std::unique_ptr<Sink> map_sink(const std::string& path);
std::unique_ptr<Sink> gltf_sink(const std::string& path);
std::unique_ptr<Sink> colmap_sink(const std::string& folder);
std::unique_ptr<Sink> blender_sink(const std::string& script);

std::unique_ptr<Sink> panorama_sink(const std::string& path, const SourceInfo& source);

}  // namespace orrery::app
