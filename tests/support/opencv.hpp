// OpenCV as an oracle, behind our types: its headers are slow to compile.
#pragma once

#include <string>
#include <vector>

#include "orrery/warp.hpp"

namespace orrery::test::opencv {

/// cv::projectPoints or cv::fisheye::projectPoints, without the skew.
std::vector<Vec2> project(const Calibration& calibration, Vec3 rotation_vector, Vec3 translation,
                          const std::vector<Vec3>& points);

/// As cv::FileStorage reads it.
Calibration read_calibration(const std::string& path);

/// As cv::FileStorage writes a file of that name.
void write_calibration(const std::string& path, const Calibration& calibration, bool base64);

/// A ChArUco board of so many squares as OpenCV draws it, in grey and with no margin.
std::vector<std::uint8_t> draw_charuco(int across, int down, int square_px, int marker_px, int dictionary);

struct Maps {
  PixelRect rect;
  std::vector<float> x, y;
};

/// The `buildMaps` of the rotation warper for this surface.
Maps build_maps(const Calibration& calibration, const Mat3& panorama_from_camera, const WarpSurface& surface);

/// cv::remap, bilinear, with the edges repeated.
std::vector<std::uint8_t> remap(ImageView<const std::uint8_t> source, const Maps& maps);

}  // namespace orrery::test::opencv
