#include "reconstruction/relative_poses.hpp"

#include <opencv2/calib3d.hpp>

#include "exec/parallel.hpp"

namespace orrery {
namespace {

std::vector<cv::Point2f> to_points(const std::vector<Vec2>& points) {
  std::vector<cv::Point2f> converted;
  converted.reserve(points.size());
  for (const Vec2 point : points) converted.emplace_back(point.x, point.y);
  return converted;
}

}  // namespace

std::vector<Rigid> relative_poses(const std::vector<Vec2>& first, const std::vector<Vec2>& second, float tolerance) {
  constexpr int kSamples = 100;
  const std::vector<cv::Point2f> from = to_points(first);
  const std::vector<cv::Point2f> to = to_points(second);
  const cv::Matx33d ideal = cv::Matx33d::eye();
  std::vector<Rigid> poses;
  const auto add = [&](const cv::Matx33d& r, const cv::Vec3d& t) {
    const Mat3d rotation{{r(0, 0), r(0, 1), r(0, 2)}, {r(1, 0), r(1, 1), r(1, 2)}, {r(2, 0), r(2, 1), r(2, 2)}};
    if (cv::norm(t) > 1e-6 && cv::checkRange(r))
      poses.push_back(cast<float>(inverse(Rigidd{rotation, normalized(Vec3d{t[0], t[1], t[2]})})));
  };

  cv::Mat inliers;
  cv::Mat essential;
  cv::Mat homography;
  const auto reach = static_cast<double>(tolerance);
  in_parallel(2, 2, [&](int model) {
    if (model == 0) essential = cv::findEssentialMat(from, to, ideal, cv::RANSAC, 0.999, reach, kSamples, inliers);
    if (model == 1) homography = cv::findHomography(from, to, cv::RANSAC, 2 * reach, cv::noArray(), kSamples);
  });
  if (essential.rows >= 3) {
    cv::Mat rotation;
    cv::Mat translation;
    constexpr double kFarthest = 1e4;  // Baselines.
    cv::recoverPose(essential.rowRange(0, 3), from, to, ideal, rotation, translation, kFarthest, inliers);
    add(rotation, translation);
  }

  if (homography.empty()) return poses;
  std::vector<cv::Mat> rotations;
  std::vector<cv::Mat> translations;
  std::vector<cv::Mat> normals;
  cv::decomposeHomographyMat(homography, ideal, rotations, translations, normals);
  const cv::Scalar middle = cv::mean(from);
  for (std::size_t i = 0; i < rotations.size(); ++i) {
    if (cv::Vec3d(normals[i]).dot({middle[0], middle[1], 1}) > 0) add(rotations[i], translations[i]);
  }
  return poses;
}

}  // namespace orrery
