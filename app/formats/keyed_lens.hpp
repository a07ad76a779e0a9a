#pragma once

#include "formats/camera_entries.hpp"
#include "formats/camera_keys.hpp"

namespace orrery::app {

/// The list of a camera's coefficients, if it has one.
const Field* find_coefficients(const CameraKeys& keys);

/// Of a camera whose values have a key each.
const Field* find_focal_length(const CameraKeys& keys);

/// Tools name the camera's model or the lens's, or set a flag. Nothing if the file does not say.
std::optional<LensModel> stated_model(const CameraKeys& keys);

/// Sets the camera's model and its coefficients. If they are `optional`, a file that has none is of a pinhole.
void read_lens(const CameraKeys& keys, std::optional<LensModel> model, bool optional, StoredCamera& stored);

}  // namespace orrery::app
