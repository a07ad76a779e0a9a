// Owners are found by graph cuts: in turn, each view takes over whatever cells lower the total cost (the alpha
// expansion of Boykov, Veksler and Zabih, 2001, with a seam's cost after Kwatra et al., 2003).
#include "panorama/seams.hpp"

// The graph's header needs the other first.
// clang-format off
#include <opencv2/core/base.hpp>
#if __has_include(<opencv2/geometry/detail/gcgraph.hpp>)  // OpenCV 5.
#include <opencv2/geometry/detail/gcgraph.hpp>
#else
#include <opencv2/imgproc/detail/gcgraph.hpp>
#endif
// clang-format on

#include <algorithm>

#include "math/samples.hpp"
#include "panorama/highlights.hpp"

namespace orrery {
namespace {

constexpr int kSweeps = 2;
constexpr float kSeamCost = 0.15F;  // For a cell's length, however alike the views are.
constexpr float kStrifeCost = 0.3F;
constexpr float kMostDifference = 0.5F;

SeamGrid plan_grid(const ViewSet& set, const Mat3& panorama_from_scene, const Extent& extent) {
  constexpr float kMostCells = 2e6F;
  std::vector<float> scales(set.count);
  for (int i = 0; i < set.count; ++i) scales[i] = set.views[i].scale / set.views[i].shrinking.factor.x;
  const Vec2 size = extent.high - extent.low;
  const float scale = std::min(median(scales), std::sqrt(kMostCells / (size.x * size.y)));
  const int turn_width = 2 * std::max(round_to_int(kPi * scale), 64);
  return {panorama_from_scene, turn_width, PixelRange::covering(Projection::kSphere, extent, turn_width, 1)};
}

class SeamFinder {
 public:
  SeamFinder(std::vector<Layer> layers, const SeamGrid& grid)
      : width_(grid.range.width),
        height_(grid.range.height),
        wraps_(width_ == grid.turn_width),
        layers_(std::move(layers)),
        owners_(static_cast<std::size_t>(width_) * height_, -1),
        nodes_(owners_.size(), -1) {
    for (int y = 0; y < height_; ++y)
      row_widths_.push_back(
          std::sin((static_cast<float>(grid.range.top + y) + 0.5F) / PixelRange::scale(grid.turn_width)));
    for (int view = 0; view < std::ssize(layers_); ++view) {
      layers_[view].for_each_seen([&](int x, int y, int i) {
        Owner& owner = owners_[y * width_ + x];
        if (owner < 0 || layers_[view].cells[i].cost < layers_[owner].at(x, y)->cost) owner = static_cast<Owner>(view);
      });
    }
  }

  void expand(int view) {
    const Layer& layer = layers_[view];
    std::vector<std::array<int, 2>> places;
    layer.for_each_seen([&](int x, int y, int /*index*/) {
      if (owners_[y * width_ + x] == view) return;
      nodes_[y * width_ + x] = static_cast<int>(places.size());
      places.push_back({x, y});
    });
    // A node on the source's side keeps its owner. Two more nodes make sure that there is an edge.
    const auto count = static_cast<int>(places.size());
    Graph graph(count + 2, 2 * count + 1);
    for (int i = 0; i < count + 2; ++i) graph.addVtx();
    graph.addEdges(count, count + 1, 0, 0);
    for (const auto& [x, y] : places) add_cell(graph, view, x, y);
    graph.maxFlow();
    for (int node = 0; node < count; ++node) {
      const int cell = places[node][1] * width_ + places[node][0];
      if (!graph.inSourceSegment(node)) owners_[cell] = static_cast<Owner>(view);
      nodes_[cell] = -1;
    }
  }

  Seams result(const SeamGrid& grid, std::vector<Vec3> ceilings) && {
    std::vector<bool> columns(width_);
    float area = 0;
    for (int y = 0; y < height_; ++y) {
      int seen = 0;
      for (int x = 0; x < width_; ++x) {
        if (owners_[y * width_ + x] < 0) continue;
        columns[x] = true;
        ++seen;
      }
      area += static_cast<float>(seen) * row_widths_[y];
    }
    const auto round = static_cast<float>(std::ranges::count(columns, true)) / static_cast<float>(grid.turn_width);
    return {grid,
            std::move(owners_),
            std::move(ceilings),
            {360 * round, area / (4 * kPi * square(PixelRange::scale(grid.turn_width)))}};
  }

 private:
  using Graph = cv::detail::GCGraph<int>;

  static int whole(float cost) { return static_cast<int>(256 * cost); }

  /// Half of the cost of a seam between two views: the part that falls on this cell.
  float half_seam(int one, int other, int x, int y) const {
    if (one == other) return 0;
    const LayerCell* a = layers_[one].at(x, y);
    const LayerCell* b = layers_[other].at(x, y);
    if (a == nullptr || b == nullptr) return 0.5F * kSeamCost + kMostDifference;
    return 0.5F * kSeamCost + std::min(norm(a->colour - b->colour), kMostDifference) +
           0.5F * kStrifeCost * (a->strife + b->strife);
  }

  /// Cells narrow towards the poles, and areas and lengths are the true ones, so that seams do not gather there.
  void add_cell(Graph& graph, int view, int x, int y) const {
    const int node = nodes_[y * width_ + x];
    const int owner = owners_[y * width_ + x];
    int keeping = whole(row_widths_[y] * layers_[owner].at(x, y)->cost);
    int taking = whole(row_widths_[y] * layers_[view].at(x, y)->cost);
    for (const auto& [across, down] : {std::pair{1, 0}, {0, 1}, {-1, 0}, {0, -1}}) {
      const int u = wraps_ ? wrap_column(x + across, width_) : x + across;
      const int v = y + down;
      if (u < 0 || u >= width_ || v < 0 || v >= height_ || owners_[v * width_ + u] < 0) continue;
      const int other_node = nodes_[v * width_ + u];
      if (other_node >= 0 && across + down < 0) continue;
      const int neighbour = owners_[v * width_ + u];
      const float length = down == 0 ? 1 : 0.5F * (row_widths_[y] + row_widths_[v]);
      const auto seam = [&](int a, int b) { return whole(length * (half_seam(a, b, x, y) + half_seam(a, b, u, v))); };
      const int both_kept = seam(owner, neighbour);
      const int own_taken = seam(view, neighbour);
      if (other_node < 0) {
        keeping += both_kept;
        taking += own_taken;
        continue;
      }
      const int other_taken = owner == neighbour ? own_taken : seam(owner, view);
      const int share = std::min(std::max(both_kept / 2, both_kept - own_taken), other_taken);
      keeping += share;
      graph.addTermWeights(other_node, 0, both_kept - share);
      graph.addEdges(node, other_node, other_taken - share, std::max(own_taken - (both_kept - share), 0));
    }
    graph.addTermWeights(node, taking, keeping);
  }

  int width_, height_;
  bool wraps_;
  std::vector<Layer> layers_;
  std::vector<Owner> owners_;
  std::vector<int> nodes_;  ///< Of each cell in the graph being built, or -1.
  std::vector<float> row_widths_;
};

}  // namespace

Seams find_seams(const ViewSet& set, const Mat3& panorama_from_scene, const Extent& extent) {
  const SeamGrid grid = plan_grid(set, panorama_from_scene, extent);
  std::vector<Layer> layers = make_layers(set, grid);
  std::vector<Vec3> ceilings = find_ceilings(layers, grid, std::pow(set.white, 1 / kGamma));
  vote(layers, grid);
  SeamFinder finder(std::move(layers), grid);
  for (int i = 0; i < kSweeps * set.count; ++i) finder.expand(i % set.count);
  return std::move(finder).result(grid, std::move(ceilings));
}

}  // namespace orrery
