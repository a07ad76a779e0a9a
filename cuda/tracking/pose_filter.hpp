// Smooths a camera's pose against a target, only as far as it is uncertain.
//
// A picture fixes the direction to the target and the roll almost exactly. What it leaves loose is from where it is
// seen. So only the camera's position is filtered, and the orientation follows it as the measured covariance says: the
// outline in the frame hardly moves, and cannot lag.
#pragma once

#include "exec/team.hpp"
#include "math/rigid.hpp"

namespace orrery {

/// A `target_from_camera`. Its covariance is of a small turn about the target's axes, and of the position.
struct UncertainPose {
  Rigid pose;
  Mat3d turn, turn_position, position;
};

/// Kalman filters of constant velocity, each for four times the acceleration of the one before. They count by how well
/// each predicted the last frames, so a camera at rest is averaged for long, and one that jerks is not smoothed at all.
class PoseFilter {
 public:
  /// `seconds` have passed since the last pose. Zero starts afresh.
  template <class Team>
  ORRERY_TEAM UncertainPose update(Team& team, const UncertainPose& measured, double seconds) {
    const Vec3d position = cast<double>(measured.pose.translation);
    team.for_each(kModels, [&](int i) {
      if (seconds > 0) {
        models_[i].predict(seconds, kLeastAcceleration * (1 << 2 * i) * norm(position));
        models_[i].correct(position, measured.position);
      } else {
        models_[i] = {position, {}, measured.position, {}, squared_norm(position) * Mat3d::identity(), 0, false};
      }
    });
    team.once([&] {
      for (int i = kModels - 2; i >= 0; --i) {
        if (models_[i].surprised) models_[i].take_over(models_[i + 1]);
      }
    });
    return conditioned(measured, blend());
  }

 private:
  static constexpr int kModels = 8;
  static constexpr double kLeastAcceleration = 0.003;  // Distances to the target per second squared.

  struct Model {
    Vec3d position, velocity;
    Mat3d pp, pv, vv;  ///< The covariance's blocks.
    double cost;       ///< Twice the negative log likelihood of the last frames.
    bool surprised;

    ORRERY_HD void predict(double t, double acceleration) {
      const Mat3d noise = square(acceleration * t) * Mat3d::identity();
      position = position + t * velocity;
      pp = pp + t * (pv + transpose(pv)) + (t * t) * (vv + 0.25 * noise);
      pv = pv + t * (vv + 0.5 * noise);
      vv = vv + noise;
    }

    ORRERY_HD void correct(Vec3d measured, const Mat3d& covariance) {
      constexpr double kMemory = 0.85;
      constexpr double kSurprise = 30;
      const Mat3d information = inverse(pp + covariance);
      const Vec3d innovation = measured - position;
      const double error2 = dot(innovation, information * innovation);
      surprised = !(error2 < kSurprise);
      cost = kMemory * cost + (surprised ? kSurprise : error2) - std::log(determinant(information));
      const Mat3d velocity_gain = transpose(pv) * information;
      position = position + pp * (information * innovation);
      velocity = velocity + velocity_gain * innovation;
      vv = symmetric(vv - velocity_gain * pv);
      pv = covariance * information * pv;
      pp = symmetric(covariance * information * pp);
    }

    /// Left to itself it would need long to catch up.
    ORRERY_HD void take_over(const Model& looser) {
      const double own = greater(cost, looser.cost);
      *this = looser;
      cost = own;
    }
  };

  ORRERY_HD static Mat3d symmetric(const Mat3d& m) { return 0.5 * (m + transpose(m)); }

  ORRERY_HD Model blend() const {
    double least_cost = models_[0].cost;
    for (const Model& model : models_) least_cost = lesser(least_cost, model.cost);
    Model mean{};
    double weights = 0;
    for (const Model& model : models_) {
      const double weight = std::exp(0.5 * (least_cost - model.cost)) + 1e-30;
      weights += weight;
      mean.position = mean.position + (weight / weights) * (model.position - mean.position);
      mean.pp = mean.pp + (weight / weights) * (model.pp - mean.pp);
    }
    return mean;
  }

  /// The measured pose, given that its position is the filtered one, or at most three deviations towards it.
  ORRERY_HD static UncertainPose conditioned(const UncertainPose& measured, const Model& filtered) {
    const Mat3d information = inverse(measured.position);
    const Vec3d wanted = filtered.position - cast<double>(measured.pose.translation);
    const double deviations2 = dot(wanted, information * wanted);
    if (!std::isfinite(deviations2)) return measured;
    const Vec3d shift = (3 / std::sqrt(greater(deviations2, 9.0))) * wanted;
    const Mat3d d_turn_d_position = measured.turn_position * information;
    return {{rotation_from_vector(cast<float>(d_turn_d_position * shift)) * measured.pose.rotation,
             measured.pose.translation + cast<float>(shift)},
            measured.turn - d_turn_d_position * (measured.position - filtered.pp) * transpose(d_turn_d_position),
            d_turn_d_position * filtered.pp,
            filtered.pp};
  }

  std::array<Model, kModels> models_;
};

}  // namespace orrery
