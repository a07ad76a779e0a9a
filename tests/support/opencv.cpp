#include "support/opencv.hpp"

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/stitching/detail/warpers.hpp>
#if __has_include(<opencv2/objdetect/charuco_detector.hpp>)  // Since 4.7.
#include <opencv2/objdetect/charuco_detector.hpp>
#define ORRERY_CHARUCO_DETECTOR
#else
#include <opencv2/aruco/charuco.hpp>
#endif

namespace orrery::test::opencv {
namespace {

cv::Matx33f camera_matrix(const Calibration& c) { return {c.fx, c.skew, c.cx, 0, c.fy, c.cy, 0, 0, 1}; }

cv::Vec3f to_cv(Vec3 v) { return {v.x, v.y, v.z}; }

std::vector<float> all_coefficients(const Calibration& c) {
  std::vector<float> k(c.distortion.begin(), c.distortion.end());
  k.insert(k.end(), c.prism_and_tilt.begin(), c.prism_and_tilt.end());
  return k;
}

}  // namespace

std::vector<Vec2> project(const Calibration& calibration, Vec3 rotation_vector, Vec3 translation,
                          const std::vector<Vec3>& points) {
  const auto count = static_cast<int>(points.size());
  std::vector<Vec2> pixels(count);
  const cv::Mat from(count, 1, CV_32FC3, const_cast<Vec3*>(points.data()));
  const cv::Mat to(count, 1, CV_32FC2, pixels.data());
  if (calibration.lens_model == LensModel::kFisheye) {
    cv::fisheye::projectPoints(from, to, to_cv(rotation_vector), to_cv(translation), camera_matrix(calibration),
                               cv::Vec4f(calibration.distortion.data()));
  } else {
    cv::projectPoints(from, to_cv(rotation_vector), to_cv(translation), camera_matrix(calibration),
                      all_coefficients(calibration), to);
  }
  return pixels;
}

Calibration read_calibration(const std::string& path) {
  const cv::FileStorage file(path, cv::FileStorage::READ);
  const cv::Matx33f k = file["camera_matrix"].mat();
  Calibration calibration{file["image_width"], file["image_height"], k(0, 0), k(1, 1), k(0, 2), k(1, 2), k(0, 1)};
  const cv::Mat_<float> distortion = file["distortion_coefficients"].mat();
  for (int i = 0; i < distortion.cols; ++i) calibration.distortion.at(i) = distortion(i);
  if (static_cast<int>(file["fisheye_model"]) != 0) calibration.lens_model = LensModel::kFisheye;
  return calibration;
}

void write_calibration(const std::string& path, const Calibration& calibration, bool base64) {
  cv::FileStorage file(path, base64 ? cv::FileStorage::WRITE_BASE64 : cv::FileStorage::WRITE);
  file.writeComment("The lens: a wide one");
  file << "image_size" << cv::Size(calibration.width, calibration.height);
  file << "camera_matrix" << cv::Mat(camera_matrix(calibration));
  file << "distortion_coefficients" << cv::Mat(all_coefficients(calibration), true);
}

std::vector<std::uint8_t> draw_charuco(int across, int down, int square_px, int marker_px, int dictionary) {
  const auto square = static_cast<float>(square_px);
  const auto marker = static_cast<float>(marker_px);
  const cv::Size size(across * square_px, down * square_px);
  cv::Mat image;
#ifdef ORRERY_CHARUCO_DETECTOR
  cv::aruco::CharucoBoard({across, down}, square, marker, cv::aruco::getPredefinedDictionary(dictionary))
      .generateImage(size, image);
#else
  cv::aruco::CharucoBoard::create(across, down, square, marker, cv::aruco::getPredefinedDictionary(dictionary))
      ->draw(size, image);
#endif
  return {image.begin<std::uint8_t>(), image.end<std::uint8_t>()};
}

Maps build_maps(const Calibration& calibration, const Mat3& panorama_from_camera, const WarpSurface& surface) {
  const cv::Size size(calibration.width, calibration.height);
  const cv::Matx33f k = camera_matrix(calibration);
  const cv::Matx33f r(&panorama_from_camera.x.x);
  cv::Mat_<float> x;
  cv::Mat_<float> y;
  if (surface.projection == Projection::kPlane) {
    const cv::Rect rect =
        cv::detail::PlaneWarper(surface.scale).buildMaps(size, k, r, to_cv(surface.translation), x, y);
    return {{rect.x, rect.y, x.cols, x.rows}, {x.begin(), x.end()}, {y.begin(), y.end()}};
  }
  const cv::Rect rect = surface.projection == Projection::kSphere
                            ? cv::detail::SphericalWarper(surface.scale).buildMaps(size, k, r, x, y)
                            : cv::detail::CylindricalWarper(surface.scale).buildMaps(size, k, r, x, y);
  return {{rect.x, rect.y, x.cols, x.rows}, {x.begin(), x.end()}, {y.begin(), y.end()}};
}

std::vector<std::uint8_t> remap(ImageView<const std::uint8_t> source, const Maps& maps) {
  const auto map = [&](const std::vector<float>& values) { return cv::Mat(values).reshape(1, maps.rect.height); };
  cv::Mat warped;
  cv::remap(cv::Mat(source.height, source.width, CV_8UC(source.channels), const_cast<std::uint8_t*>(source.data),
                    source.row_bytes),
            warped, map(maps.x), map(maps.y), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  return {warped.datastart, warped.dataend};
}

}  // namespace orrery::test::opencv
