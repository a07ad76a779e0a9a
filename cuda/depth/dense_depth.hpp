// The depth of a frame's pixels, from stored views of the scene and from what is known to be behind things that move.
#pragma once

#include <span>

#include "depth/fusion.hpp"
#include "depth/movers.hpp"
#include "interop/pixel_sink.hpp"

namespace orrery {

/// All its memory is allocated at the start.
class DenseDepth {
 public:
  /// `frame` is in device memory, and holds each frame in turn.
  DenseDepth(Device& device, const ColourImage& frame, std::span<const Target> targets);

  const DepthGrid& grid() const { return grid_; }
  // In device memory, to be written before `enqueue`.
  DepthPlan* plan() const { return plan_; }
  DepthSeeds* seeds() const { return seeds_; }
  // Likewise, to be read.
  const KnownPicture* pictures() const { return foreground_.pictures; }
  const Image<Vec3>& rays() const { return views_.rays; }

  /// Forgets the earlier frames, but not the stored views.
  void reset() const;
  /// Between frames. `picture` has the frames' size.
  void store_view(int slot, const ColourImage& picture) const;
  /// It does nothing unless the plan wants it.
  void enqueue(const PixelSink& sink) const;
  /// Writes the last result once more, with hard edges.
  void enqueue_copy(const ColourImage& texels) const;

 private:
  void enqueue_matching() const;
  void enqueue_comparison() const;
  void enqueue_support() const;
  void enqueue_epipolar_check() const;
  /// With an even number of steps, so that the result is in `evidence` again.
  void enqueue_spreading(const EvidenceImage& evidence, float strictness, std::initializer_list<int> steps) const;

  Device& device_;
  Arena arena_{device_};
  ColourImage frame_;
  DepthGrid grid_;
  DepthPlan* plan_ = arena_.make<DepthPlan>();
  DepthSeeds* seeds_ = arena_.make<DepthSeeds>();
  DepthViews views_;
  ForegroundViews foreground_;
  StoredViews stored_{};
  ColourImage view_colour_ = grid_.make_image<Rgba>(arena_);
  Image<Rgba> descriptors_ = grid_.make_image<Rgba>(arena_);
  CostVolume costs_ = CostVolume::make(grid_, arena_);
  PathCosts paths_{};  ///< The first holds the costs before they are aggregated.
  Image<int> seeded_ = grid_.make_cells<int>(arena_);
  Image<PlanePrior> priors_ = grid_.make_image<PlanePrior>(arena_);
  DepthImage recalled_ = DepthImage::make(grid_, arena_), measured_ = DepthImage::make(grid_, arena_);
  DepthImage fused_ = DepthImage::make(grid_, arena_), shown_ = DepthImage::make(grid_, arena_);
  EvidenceImage matched_ = grid_.make_image<Vec2>(arena_), spare_ = grid_.make_image<Vec2>(arena_);
  Image<CellMatch> cell_matches_ = grid_.make_cells<CellMatch>(arena_);
  SoundViews* sound_views_ = arena_.make<SoundViews>();
  MotionImages motions_{grid_.make_cells<CellMotion>(arena_), grid_.make_cells<CellMotion>(arena_)};
  Image<CoverTally> tallies_ = grid_.make_cells<CoverTally>(arena_);
  CoverTally* blobs_ = arena_.make<CoverTally>(tallies_.size());
  Image<Cover> covers_ = grid_.make_cells<Cover>(arena_);
};

}  // namespace orrery
