// All that is asked of OpenCV's aruco: the codes, and the search of a whole picture.
#include <opencv2/core.hpp>
#if __has_include(<opencv2/objdetect/aruco_detector.hpp>)  // Since 4.7.
#include <opencv2/objdetect/aruco_detector.hpp>
#define ORRERY_ARUCO_DETECTOR
#else
#include <opencv2/aruco.hpp>
#endif

#include <algorithm>

#include "math/image.hpp"
#include "targets/check_target.hpp"
#include "targets/fiducial/marker_code.hpp"

namespace orrery {
namespace {

/// They are listed in OpenCV's order.
auto opencv_dictionary(const MarkerDictionary& dictionary) {
  return cv::aruco::getPredefinedDictionary(static_cast<int>(&dictionary - marker_dictionaries().data()));
}

}  // namespace

const std::vector<MarkerDictionary>& marker_dictionaries() {
  static const std::vector<MarkerDictionary> kAll{
      {"4x4_50", 50},      {"4x4_100", 100},   {"4x4_250", 250},   {"4x4_1000", 1000}, {"5x5_50", 50},
      {"5x5_100", 100},    {"5x5_250", 250},   {"5x5_1000", 1000}, {"6x6_50", 50},     {"6x6_100", 100},
      {"6x6_250", 250},    {"6x6_1000", 1000}, {"7x7_50", 50},     {"7x7_100", 100},   {"7x7_250", 250},
      {"7x7_1000", 1000},  {"original", 1024}, {"16h5", 30, true}, {"25h9", 35, true}, {"36h10", 2320, true},
      {"36h11", 587, true}};
  return kAll;
}

const MarkerDictionary* find_dictionary(const std::string& name) {
  const std::vector<MarkerDictionary>& all = marker_dictionaries();
  const auto found = std::ranges::find_if(all, [&](const MarkerDictionary& own) { return own.name == name; });
  return found == all.end() ? nullptr : &*found;
}

MarkerCode marker_code(const std::string& dictionary, int id) {
  const MarkerDictionary& own = *find_dictionary(dictionary);
#ifdef ORRERY_ARUCO_DETECTOR
  const cv::aruco::Dictionary codes = opencv_dictionary(own);
#else
  const cv::aruco::Dictionary codes = *opencv_dictionary(own);
#endif
  const int size = codes.markerSize;
  const cv::Mat bits = cv::aruco::Dictionary::getBitsFromByteList(codes.bytesList.row(id), size);
  // OpenCV corrects no AprilTag, and has them upside down against the tags' own pictures.
  MarkerCode code{0, size + 2, own.is_apriltag ? size - 4 : lesser(codes.maxCorrectionBits, 2)};
  for (int i = 0; i < size * size; ++i) {
    if (bits.at<std::uint8_t>(own.is_apriltag ? size * size - 1 - i : i) != 0) code.bits |= std::uint64_t{1} << i;
  }
  return code;
}

std::vector<FoundMarker> find_markers(ImageView<const std::uint8_t> grey, const std::string& dictionary,
                                      bool inverted) {
  const Arguments arguments("find_markers");
  arguments.image("the image", grey, 1);
  check_marker_set(arguments, {dictionary});
  const MarkerDictionary& own = *find_dictionary(dictionary);
  const cv::Mat image(grey.height, grey.width, CV_8U, const_cast<std::uint8_t*>(grey.data), grey.row_bytes);
  std::vector<std::vector<cv::Point2f>> quads;
  std::vector<int> ids;
  cv::aruco::DetectorParameters parameters;
  parameters.detectInvertedMarker = inverted;
  parameters.minMarkerDistanceRate = 0.03;  // Or a marker may give way to a square about it.
#ifdef ORRERY_ARUCO_DETECTOR
  cv::aruco::ArucoDetector(opencv_dictionary(own), parameters).detectMarkers(image, quads, ids);
#else
  cv::aruco::detectMarkers(image, opencv_dictionary(own), quads, ids,
                           cv::makePtr<cv::aruco::DetectorParameters>(parameters));
#endif
  std::vector<FoundMarker> markers;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    FoundMarker& marker = markers.emplace_back(FoundMarker{ids[i]});
    for (std::size_t k = 0; k < 4; ++k)
      marker.corners.at((own.is_apriltag ? k + 2 : k) % 4) = {quads[i].at(k).x, quads[i].at(k).y};
  }
  return markers;
}

Target marker_target(const MarkerSet& markers, float side_m, int cell_px) {
  constexpr int kUsualCell = 32;
  const Arguments arguments("marker_target");
  check_marker_set(arguments, markers);
  const MarkerCode code = marker_code(markers.dictionary, markers.first_id);
  arguments.require(cell_px >= 0 && cell_px <= kMaxImageSide / code.side,
                    "the picture would be larger than kMaxImageSide");
  if (cell_px == 0) cell_px = kUsualCell;
  const int side = code.side * cell_px;
  Target target{markers.first_id == markers.last_id ? "marker " + std::to_string(markers.first_id) : "the markers",
                side,
                side,
                {},
                side_m,
                std::nullopt,
                markers};
  for (int i = 0; i < side * side; ++i) {
    const int level = code.is_white(i % side / cell_px, i / side / cell_px) ? 255 : 0;
    target.rgba.push_back(pack_rgba(level, level, level));
  }
  return target;
}

}  // namespace orrery
