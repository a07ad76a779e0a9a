#include "reconstruction/relative_poses.hpp"

#include <algorithm>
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

struct EssentialFit {
  cv::Mat matrix, inliers;
  int count = 0;  ///< Of the inliers.
};

/// OpenCV always draws the same indices, so each part of a search gets the matches from another `first` on.
EssentialFit fit_essential(std::vector<cv::Point2f> from, std::vector<cv::Point2f> to, double reach, int samples,
                           std::ptrdiff_t first) {
  std::rotate(from.begin(), from.begin() + first, from.end());
  std::rotate(to.begin(), to.begin() + first, to.end());
  std::vector<std::uint8_t> inliers;
  const cv::Mat matrices =
      cv::findEssentialMat(from, to, cv::Matx33d::eye(), cv::RANSAC, 0.999, reach, samples, inliers);
  if (matrices.rows < 3) return {};
  std::rotate(inliers.begin(), inliers.end() - first, inliers.end());
  return {matrices.rowRange(0, 3), cv::Mat(inliers, true), cv::countNonZero(inliers)};
}

}  // namespace

std::vector<Rigid> relative_poses(const std::vector<Vec2>& first, const std::vector<Vec2>& second, float tolerance) {
  constexpr int kSamples = 100;
  constexpr int kParts = 5;  // Of the search for the essential matrix, which is slow. They run side by side.
  const std::vector<cv::Point2f> from = to_points(first);
  const std::vector<cv::Point2f> to = to_points(second);
  const cv::Matx33d ideal = cv::Matx33d::eye();
  std::vector<Rigid> poses;
  const auto add = [&](const cv::Matx33d& r, const cv::Vec3d& t) {
    const Mat3d rotation{{r(0, 0), r(0, 1), r(0, 2)}, {r(1, 0), r(1, 1), r(1, 2)}, {r(2, 0), r(2, 1), r(2, 2)}};
    if (cv::norm(t) > 1e-6 && cv::checkRange(r))
      poses.push_back(cast<float>(inverse(Rigidd{rotation, normalized(Vec3d{t[0], t[1], t[2]})})));
  };

  std::array<EssentialFit, kParts> parts;
  cv::Mat homography;
  const auto reach = static_cast<double>(tolerance);
  in_parallel(kParts + 1, 2, [&](int part) {
    if (part < kParts) {
      parts.at(part) = fit_essential(from, to, reach, kSamples / kParts, part * std::ssize(from) / kParts);
    } else {
      homography = cv::findHomography(from, to, cv::RANSAC, 2 * reach, cv::noArray(), kSamples);
    }
  });
  if (EssentialFit& essential = *std::ranges::max_element(parts, {}, &EssentialFit::count); essential.count > 0) {
    cv::Mat rotation;
    cv::Mat translation;
    constexpr double kFarthest = 1e4;  // Baselines.
    cv::recoverPose(essential.matrix, from, to, ideal, rotation, translation, kFarthest, essential.inliers);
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
