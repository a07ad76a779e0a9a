#include "slam/loop/pose_graph.hpp"

#include <algorithm>

#include <Eigen/Geometry>
#include <Eigen/SparseCholesky>

namespace orrery {
namespace {

constexpr int kTerms = 7;
/// A turn about the keyframe's centre along the map's axes, a shift, and the logarithm of a scale.
using Step = Eigen::Matrix<double, kTerms, 1>;

Eigen::Vector3d to_eigen(Vec3 v) { return Eigen::Vector3f(v.x, v.y, v.z).cast<double>(); }

/// Two keyframes should change alike, and each should stay where the other's change takes it.
struct Edge {
  std::array<std::size_t, 2> ends;
  Eigen::Vector3d apart;  ///< From the first to the second.
  double shift_weight, scale_weight;

  Step errors(const std::array<Step, 2>& steps) const {
    const Eigen::Vector3d turn = steps[0].head<3>();
    Step all = steps[1] - steps[0];
    all.segment<3>(3) = shift_weight * ((apart + all.segment<3>(3)) / std::exp(steps[0][6]) -
                                        Eigen::AngleAxisd(turn.norm(), turn.normalized()) * apart);
    all[6] *= scale_weight;
    return all;
  }

  Eigen::Matrix<double, kTerms, kTerms> d_errors_d_end(std::array<Step, 2> steps, std::size_t end) const {
    constexpr double kDelta = 1e-7;
    const Step before = errors(steps);
    Eigen::Matrix<double, kTerms, kTerms> d;
    for (int k = 0; k < kTerms; ++k) {
      steps.at(end)[k] += kDelta;
      d.col(k) = (errors(steps) - before) / kDelta;
      steps.at(end)[k] -= kDelta;
    }
    return d;
  }
};

double cost_of(const std::vector<Edge>& edges, const std::vector<Step>& steps) {
  double total = 0;
  for (const Edge& edge : edges) total += edge.errors({steps[edge.ends[0]], steps[edge.ends[1]]}).squaredNorm();
  return total;
}

/// Of Gauss and Newton, for the steps from `first` up to the last but one.
Eigen::VectorXd newton_step(const std::vector<Edge>& edges, const std::vector<Step>& steps, std::size_t first) {
  const auto size = static_cast<Eigen::Index>(kTerms * (steps.size() - 1 - first));
  const auto place = [&](std::size_t i) {
    return i < first || i + 1 == steps.size() ? -1 : static_cast<int>(kTerms * (i - first));
  };
  std::vector<Eigen::Triplet<double>> entries;
  Eigen::VectorXd pull = Eigen::VectorXd::Zero(size);
  for (const Edge& edge : edges) {
    const std::array own{steps[edge.ends[0]], steps[edge.ends[1]]};
    const std::array d{edge.d_errors_d_end(own, 0), edge.d_errors_d_end(own, 1)};
    for (std::size_t a = 0; a < 2; ++a) {
      const int row = place(edge.ends.at(a));
      if (row < 0) continue;
      pull.segment<kTerms>(row) -= d.at(a).transpose() * edge.errors(own);
      for (std::size_t b = 0; b <= a; ++b) {
        const Eigen::Matrix<double, kTerms, kTerms> block = d.at(a).transpose().lazyProduct(d.at(b));
        const int column = place(edge.ends.at(b));
        for (int k = 0; k < kTerms * kTerms && column >= 0; ++k)
          entries.emplace_back(row + k % kTerms, column + k / kTerms, block(k));
      }
    }
  }
  Eigen::SparseMatrix<double> information(size, size);
  information.setFromTriplets(entries.begin(), entries.end());
  return Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>>(information).solve(pull);
}

/// Drift takes three steps. A large change of scale has its first steps cut short.
void relax(const std::vector<Edge>& edges, std::vector<Step>& steps, std::size_t first) {
  constexpr int kMostSteps = 50;
  constexpr int kMostHalvings = 10;
  constexpr double kTolerance = 1e-6;
  double cost = cost_of(edges, steps);
  for (int count = 0; count < kMostSteps && first + 1 < steps.size(); ++count) {
    Eigen::VectorXd change = newton_step(edges, steps, first);
    const double before = cost;
    for (int halving = 0; halving < kMostHalvings && cost == before; ++halving, change *= 0.5) {
      std::vector<Step> trial = steps;
      for (std::size_t i = first; i + 1 < steps.size(); ++i)
        trial[i] += change.segment<kTerms>(static_cast<Eigen::Index>(kTerms * (i - first)));
      if (const double own = cost_of(edges, trial); own < cost) {
        cost = own;
        steps = std::move(trial);
      }
    }
    if (before - cost <= kTolerance * cost) break;
  }
}

}  // namespace

std::map<int, Sim3> optimise_pose_graph(const SparseMap& map, int held, const Sim3& correction) {
  constexpr double kScaleWeight = 0.5;
  constexpr double kLoose = 0.02;  // Between scale groups, the scale and the way were only guessed.
  const std::vector<int> ids = map.keyframes_of(map.pose(map.newest()).submap);
  const auto index_of = [&](int id) {
    return static_cast<std::size_t>(std::ranges::lower_bound(ids, id) - ids.begin());
  };
  std::vector<Step> steps(ids.size(), Step::Zero());
  const Vec3 centre = map.pose(ids.back()).centre();
  steps.back() << to_eigen(rotation_to_vector(correction.rotation)), to_eigen(correction * centre - centre),
      std::log(static_cast<double>(correction.scale));

  std::vector<Edge> edges;
  const auto link = [&](int first, int second) {
    const KeyframePose& a = map.pose(first);
    const KeyframePose& b = map.pose(second);
    const double firmness = a.scale_group == b.scale_group ? 1 : kLoose;
    edges.push_back({{index_of(first), index_of(second)},
                     to_eigen(b.centre() - a.centre()),
                     firmness * static_cast<double>(a.inverse_depth),
                     firmness * kScaleWeight});
  };
  for (std::size_t i = index_of(held) + 1; i < ids.size(); ++i) {
    link(ids[i - 1], ids[i]);
    const int parent = map.keyframes.at(ids[i]).parent;
    if (parent < ids[i - 1] && std::ranges::binary_search(ids, parent)) link(parent, ids[i]);
  }
  relax(edges, steps, index_of(held) + 1);

  std::map<int, Sim3> corrections;
  for (std::size_t i = index_of(held) + 1; i < ids.size(); ++i) {
    const Eigen::Matrix<float, kTerms, 1> s = steps[i].cast<float>();
    const Vec3 own = map.pose(ids[i]).centre();
    corrections[ids[i]] = Sim3{rotation_from_vector({s[0], s[1], s[2]}), own + Vec3{s[3], s[4], s[5]}, std::exp(s[6])} *
                          Sim3{Mat3::identity(), -own};
  }
  return corrections;
}

}  // namespace orrery
