// Writes a model back as glTF. It is the model as Orrery draws it, so a reader needs no extension to show it.
#pragma once

#include "formats/gltf_writer.hpp"
#include "formats/shot_scene.hpp"

namespace orrery::app {

/// The stand's model, with all that it plays as one animation, under the node `parent`.
void add_model(GltfWriter& writer, const Stand& stand, int parent);

}  // namespace orrery::app
