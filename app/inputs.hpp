// Opens and checks everything that a run reads.
#pragma once

#include "calibrate/chessboard.hpp"
#include "command_line.hpp"
#include "media/source.hpp"
#include "renderer.hpp"

namespace orrery::app {

struct Inputs {
  std::unique_ptr<Source> source;
  PipelineConfig vision;
  std::vector<std::optional<Chessboard>> boards;  ///< For each target.
  std::vector<render::Content> contents;
  std::vector<std::string> files;  ///< What no output may overwrite.
};

Inputs open_inputs(const RunOptions& options);

}  // namespace orrery::app
