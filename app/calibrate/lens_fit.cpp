#include "calibrate/lens_fit.hpp"

#include <opencv2/calib3d.hpp>

#include "camera/calibrations.hpp"

namespace orrery::app {
namespace {

/// In squares, so that the board's real size does not touch the conditioning.
struct Problem {
  std::vector<std::vector<cv::Point3f>> points;
  std::vector<std::vector<cv::Point2f>> pixels;
  cv::Size size;
  LensTerms terms;
};

struct LensSolution {
  cv::Matx33d matrix;
  cv::Mat distortion;
  std::vector<cv::Mat> turns, shifts;
};

Problem pose_problem(const Shoot& shoot, const std::vector<BoardView>& views, LensTerms terms) {
  Problem problem{.size = {shoot.width, shoot.height}, .terms = terms};
  problem.points.resize(views.size());
  problem.pixels.resize(views.size());
  const std::vector<Vec3> points = chessboard_points({shoot.board.columns, shoot.board.rows, 1});
  for (std::size_t view = 0; view < views.size(); ++view) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      const std::optional<Vec2>& pixel = views[view].corners.at(i);
      if (!pixel) continue;
      problem.points[view].emplace_back(points[i].x, points[i].y, points[i].z);
      problem.pixels[view].emplace_back(pixel->x, pixel->y);
    }
  }
  return problem;
}

LensSolution solve_rational(const Problem& problem) {
  const int count = problem.terms.count;
  const int flags =
      cv::CALIB_USE_LU | (count == 8 ? cv::CALIB_RATIONAL_MODEL : 0) | (count == 4 ? cv::CALIB_FIX_K3 : 0);
  LensSolution s;
  cv::calibrateCamera(problem.points, problem.pixels, problem.size, s.matrix, s.distortion, s.turns, s.shifts, flags,
                      {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 100, 1e-9});
  return s;
}

LensSolution solve_fisheye(const Problem& problem, double focal) {
#if CV_VERSION_MAJOR >= 5
  namespace fisheye = cv;
#else
  namespace fisheye = cv::fisheye;
#endif
  const int flags = fisheye::CALIB_USE_INTRINSIC_GUESS | fisheye::CALIB_RECOMPUTE_EXTRINSIC | fisheye::CALIB_FIX_SKEW |
                    (problem.terms.count == 2 ? fisheye::CALIB_FIX_K3 | fisheye::CALIB_FIX_K4 : 0);
  const cv::Size size = problem.size;
  LensSolution s{{focal, 0, 0.5 * (size.width - 1), 0, focal, 0.5 * (size.height - 1), 0, 0, 1},
                 cv::Mat::zeros(4, 1, CV_64F)};
  cv::fisheye::calibrate(problem.points, problem.pixels, size, s.matrix, s.distortion, s.turns, s.shifts, flags,
                         {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 60, 1e-8});
  return s;
}

/// A view's pixels under a solution, and their derivatives by fx, fy, cx, cy and the free coefficients, and by its
/// pose.
struct Prediction {
  std::vector<cv::Point2f> pixels;
  cv::Mat d_camera, d_pose;
};

Prediction predict(const Problem& problem, const LensSolution& s, std::size_t view) {
  const int unknowns = 4 + problem.terms.count;
  Prediction p;
  cv::Mat d;
  if (problem.terms.fisheye) {
    cv::fisheye::projectPoints(problem.points[view], p.pixels, s.turns[view], s.shifts[view], s.matrix, s.distortion, 0,
                               d);
    return {p.pixels, d.colRange(0, unknowns), d.colRange(8, 14)};
  }
  cv::projectPoints(problem.points[view], s.turns[view], s.shifts[view], s.matrix, s.distortion, p.pixels, d);
  return {p.pixels, d.colRange(6, 6 + unknowns), d.colRange(0, 6)};
}

/// For corners with a noise of one pixel. A direction that the views leave free must come out huge, which a
/// pseudo-inverse would hide; so the matrix is only damped, just enough for coefficients that stand in for each other.
double largest_deviation(const cv::Mat& information) {
  const cv::Mat damped = information + 1e-12 * cv::Mat::diag(information.diag());
  cv::Mat scale;
  cv::pow(cv::Mat(damped.diag().clone()), -0.5, scale);
  const cv::Mat scales = scale * scale.t();
  cv::Mat inverse;
  if (cv::invert(damped.mul(scales), inverse, cv::DECOMP_CHOLESKY) == 0) return HUGE_VAL;
  double variance = 0;
  cv::minMaxLoc(cv::Mat(inverse.mul(scales)).diag().rowRange(0, 4), nullptr, &variance);
  return std::sqrt(variance);
}

Camera camera_of(const Problem& problem, const LensSolution& s) {
  const cv::Matx33f k = s.matrix;
  Calibration calibration{problem.size.width, problem.size.height, k(0, 0), k(1, 1), k(0, 2), k(1, 2)};
  for (int i = 0; i < problem.terms.count; ++i)
    calibration.distortion[i] = static_cast<float>(s.distortion.at<double>(i));
  calibration.lens_model = problem.terms.fisheye ? LensModel::kFisheye : LensModel::kRational;
  return to_camera(calibration);
}

LensFit measure(const Problem& problem, const LensSolution& s) {
  constexpr double kLeastNoisePx = 0.1;  // No real corner is better, however well it fits.
  LensFit fit{camera_of(problem, s), problem.terms};
  cv::Mat information = cv::Mat::zeros(4 + problem.terms.count, 4 + problem.terms.count, CV_64F);
  double mean_error2 = 0;
  for (std::size_t view = 0; view < problem.points.size(); ++view) {
    const Prediction p = predict(problem, s, view);
    const double error2 =
        cv::norm(p.pixels, problem.pixels[view], cv::NORM_L2SQR) / static_cast<double>(p.pixels.size());
    fit.view_rms_px.push_back(static_cast<float>(std::sqrt(error2)));
    mean_error2 += error2 / static_cast<double>(problem.points.size());

    // Only what a change of the view's pose cannot mimic tells of the camera.
    cv::Mat mimicry;
    cv::solve(p.d_pose, p.d_camera, mimicry, cv::DECOMP_SVD);
    const cv::Mat own = p.d_camera - p.d_pose * mimicry;
    information += own.t() * own;

    cv::Matx33d rotation;
    cv::Rodrigues(s.turns[view], rotation);
    fit.normals.push_back(cast<float>(Vec3d{rotation(0, 2), rotation(1, 2), rotation(2, 2)}));
  }
  fit.rms_px = static_cast<float>(std::sqrt(mean_error2));
  fit.doubt_px =
      static_cast<float>(std::max(kLeastNoisePx, std::sqrt(mean_error2 / 2)) * largest_deviation(information));
  return fit;
}

template <class Solve>
std::optional<LensFit> attempt(const Problem& problem, Solve solve) {
  try {
    LensFit fit = measure(problem, solve());
    if (std::isfinite(fit.rms_px) && fit.camera.fx > 0 && fit.camera.fy > 0) return fit;
  } catch (const cv::Exception&) {  // OpenCV's way to say that it diverged.
  }
  return std::nullopt;
}

}  // namespace

std::optional<LensFit> fit_lens(const Shoot& shoot, const std::vector<BoardView>& views, LensTerms terms) {
  const Problem problem = pose_problem(shoot, views, terms);
  if (!terms.fisheye) return attempt(problem, [&] { return solve_rational(problem); });
  // OpenCV's fisheye fit takes undamped steps, and diverges from a poor start. These are radians across the frame.
  std::optional<LensFit> best;
  for (const double field : {2.4, 3.3, 1.5, 4.8}) {
    const std::optional<LensFit> fit =
        attempt(problem, [&] { return solve_fisheye(problem, std::max(shoot.width, shoot.height) / field); });
    if (!fit) continue;
    const bool confirmed = best && std::abs(fit->rms_px / best->rms_px - 1) < 0.01F;
    if (!best || fit->rms_px < best->rms_px) best = fit;
    if (confirmed) break;
  }
  return best;
}

}  // namespace orrery::app
