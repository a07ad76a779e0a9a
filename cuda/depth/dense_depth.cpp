#include "depth/dense_depth.hpp"

#include <opencv2/imgproc.hpp>

#include "depth/compare_colours.hpp"
#include "depth/prepare.hpp"
#include "depth/upsample.hpp"

namespace orrery {
namespace {

KnownPicture upload_picture(Arena& arena, const Target& target) {
  KnownPicture picture{{}, {0.5F * target.width_m, 0.5F * target.height_m()}};
  cv::Mat level(target.height, target.width, CV_8UC4, const_cast<Rgba*>(target.rgba.data()));  // It is only read.
  double scale = std::min(1.0, 1.0 * DepthGrid::kLongestSide / std::max(target.width, target.height));
  for (ColourImage& image : picture.levels) {
    const auto side = [&](int pixels) { return std::max(static_cast<int>(scale * pixels), 1); };
    std::vector<Rgba> pixels(static_cast<std::size_t>(side(target.width)) * side(target.height));
    cv::Mat shrunk(side(target.height), side(target.width), CV_8UC4, pixels.data());
    cv::resize(level, shrunk, shrunk.size(), 0, 0, cv::INTER_AREA);
    image = {arena.upload(pixels), shrunk.cols, shrunk.rows};
    level = shrunk.clone();
    scale /= 2;
  }
  return picture;
}

}  // namespace

DenseDepth::DenseDepth(Device& device, const ColourImage& frame, std::span<const Target> targets)
    : device_(device),
      frame_(frame),
      grid_(DepthGrid::of(frame.width, frame.height)),
      views_{grid_, plan_, grid_.make_nodes<Vec3>(arena_), grid_.make_nodes<GroundNode>(arena_)},
      foreground_{.expected = grid_.make_image<Rgba>(arena_),
                  .picture_planes = grid_.make_image<float>(arena_),
                  .smears = grid_.make_image<float>(arena_),
                  .maps = arena_.make<ColourMap>(ForegroundViews::kSources),
                  .covered = grid_.make_image<Vec2>(arena_)} {
  for (Image<EpipolarCurve>& curves : views_.curves) curves = grid_.make_nodes<EpipolarCurve>(arena_);
  for (ColourImage& colour : views_.colours) colour = grid_.make_image<Rgba>(arena_);
  for (DepthImage& depth : views_.depths) depth = DepthImage::make(grid_, arena_);
  for (ColourImage& background : foreground_.backgrounds) background = grid_.make_image<Rgba>(arena_);
  for (Rgba*& view : stored_) view = arena_.make<Rgba>(4 * descriptors_.size());
  for (CostVolume& path : paths_) path = CostVolume::make(grid_, arena_);
  std::vector<KnownPicture> pictures(kMaxAllTargets);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const std::optional<MarkerSet>& markers = targets[i].markers;  // Of several, any may lead.
    if (!markers || markers->first_id == markers->last_id) pictures.at(i) = upload_picture(arena_, targets[i]);
  }
  foreground_.pictures = arena_.upload(pictures);
}

void DenseDepth::reset() const { device_.clear(plan_, sizeof(DepthPlan)); }

void DenseDepth::store_view(int slot, const ColourImage& picture) const {
  device_.launch(grid_.height, ShrinkFrame{grid_, picture, {view_colour_}, nullptr});
  device_.launch(grid_.height, DescribePixels{grid_, {view_colour_}, nullptr, descriptors_});
  device_.launch(grid_.height, StoreView{grid_, descriptors_, {stored_.at(slot), 2 * grid_.width, 2 * grid_.height}});
}

void DenseDepth::enqueue(const PixelSink& sink) const {
  const int rows = grid_.height;
  device_.only_if(&plan_->now.wanted, [&] {
    device_.side_by_side({
        [&] {
          device_.launch(rows, ShrinkFrame{grid_, frame_, views_.colours, &plan_->parity});
        },
        [&] { device_.launch(views_.rays.height, TraceNodes{views_}); },
        [&] {
          device_.launch(1, SowSeeds{views_, seeds_, seeded_});
        },
    });
    device_.side_by_side({[&] { enqueue_comparison(); }, [&] { enqueue_matching(); }});
    device_.launch(ScanPaths::teams(grid_), ScanPaths{views_, costs_, priors_, paths_});
    device_.launch(rows, ChoosePlanes{views_, costs_, paths_, measured_, matched_});
    device_.side_by_side({[&] { enqueue_support(); }, [&] { enqueue_epipolar_check(); }});
    device_.launch(rows, FuseDepth{views_, measured_, recalled_, matched_, motions_, foreground_, fused_});
    device_.launch(rows, SnapToEdges{views_, fused_});
    device_.launch(tallies_.height, TallyCover{views_, foreground_, tallies_});
    device_.launch(1, JudgeBlobs{tallies_, blobs_, covers_});
    device_.launch(rows, ConcludeDepth{views_, covers_, foreground_, shown_});
    device_.launch(rows, UpsampleDepth{views_, shown_, frame_, true, sink});
  });
}

void DenseDepth::enqueue_copy(const ColourImage& texels) const {
  device_.launch(grid_.height, UpsampleDepth{views_, shown_, frame_, false, {texels, 0}});
}

void DenseDepth::enqueue_matching() const {
  device_.launch(grid_.height, DescribePixels{grid_, views_.colours, &plan_->parity, descriptors_});
  device_.launch(PixelRun::teams(grid_), SweepPlanes{views_, descriptors_, stored_, paths_[0]});
  device_.launch(PixelRun::teams(grid_), AggregateCosts{views_, paths_[0], costs_});
}

void DenseDepth::enqueue_comparison() const {
  const int rows = grid_.height;
  device_.launch(rows, RecallDepth{views_, recalled_});
  device_.launch(rows, ExpectColours{views_, recalled_, foreground_});
  device_.launch(ForegroundViews::kSources, FitColourMaps{views_, foreground_});
  device_.launch(rows, MapColours{views_, foreground_});
  device_.launch(rows, CompareColours{views_, foreground_, foreground_.covered});
  enqueue_spreading(foreground_.covered, 0, {1, 2, 4, 1});
  device_.launch(rows, ExpectPlanes{views_, recalled_, seeded_, foreground_, priors_});
}

void DenseDepth::enqueue_support() const {
  constexpr float kStrictness = 8;
  enqueue_spreading(matched_, kStrictness, {1, 1});
  for (const int step : {3, 8}) {
    device_.launch(grid_.height, BridgeBlanks{views_, step, measured_.inverse_distance, matched_, spare_});
    device_.launch(grid_.height, BridgeBlanks{views_, step * 2 / 3, measured_.inverse_distance, spare_, matched_});
  }
}

void DenseDepth::enqueue_epipolar_check() const {
  device_.launch(cell_matches_.height,
                 MatchBesideCurves{views_, descriptors_, stored_, measured_.inverse_distance, cell_matches_});
  device_.launch(kSweptViews, JudgeViews{views_, cell_matches_, sound_views_});
  device_.launch(cell_matches_.height, JudgeMotion{views_, cell_matches_, sound_views_, motions_});
}

void DenseDepth::enqueue_spreading(const EvidenceImage& evidence, float strictness,
                                   std::initializer_list<int> steps) const {
  EvidenceImage from = evidence;
  EvidenceImage to = spare_;
  for (const int step : steps) {
    device_.launch(grid_.height, SpreadEvidence{views_, step, measured_.inverse_distance, strictness,
                                                evidence.pixels == foreground_.covered.pixels, from, to});
    std::swap(from, to);
  }
}

}  // namespace orrery
