#include "targets/planar/target_model.hpp"

#include <algorithm>
#include <stdexcept>

#include "exec/cpu_executor.hpp"
#include "features/extractor.hpp"

namespace orrery {
namespace {

// The sizes of views are their longer sides, in pixels.
constexpr float kLargestView = 600;
constexpr float kSmallestView = 60;
constexpr int kSmallViews = 6;
constexpr float kJudgedView = 400;
constexpr float kMaxEnlargement = 1.5F;
constexpr int kFeaturesPerFrontalView = 360;
constexpr int kFeaturesPerSlantedView = 130;
/// Descriptors stand a slant of about 40 degrees; views at 60 degrees in six directions carry detection further.
constexpr float kForeshortening = 0.5F;
constexpr int kSlantDirections = 6;
constexpr int kMinCorners = 24;

/// The picture under an affine map, with a border for descriptors to reach into.
struct RenderView {
  Image<std::uint32_t> level;  ///< Of its Texture: one whose pixels are about as large as the view's.
  float level_scale;
  Mat2 picture_from_view;
  Vec2 origin;  ///< Of the view, in the picture.
  GreyImage view;

  Vec2 to_picture(Vec2 pixel) const { return origin + picture_from_view * pixel; }

  /// Each pixel is the mean of four samples in the parallelogram that it covers.
  void operator()(CpuTeam& team) const {
    const float shrink = 1 / level_scale;
    const Vec2 a = (0.25F * shrink) * (picture_from_view * Vec2{1, 1});
    const Vec2 b = (0.25F * shrink) * (picture_from_view * Vec2{1, -1});
    for_each_pixel(team, view.width, view.height, [=, *this](int x, int y) {
      const Vec2 p = rescale_pixel(to_picture(to_vec2(x, y)), shrink);
      const float total = Texture::sample(level, p + a) + Texture::sample(level, p - a) +
                          Texture::sample(level, p + b) + Texture::sample(level, p - b);
      view.pixels[y * view.width + x] = static_cast<std::uint8_t>(static_cast<int>(0.25F * total + 0.5F));
    });
  }
};

struct Learned {
  std::vector<Feature> features;
  std::vector<Descriptor> descriptors;
  std::vector<Mat2> d_descriptor_d_picture;
  int first_usual = 0, usual = 0;
  float repeated = 0;
};

class Study {
 public:
  explicit Study(const Target& picture)
      : arena_(executor_), pyramid_(Pyramid::allocate(arena_, picture.width, picture.height, 16)) {
    std::transform(picture.rgba.begin(), picture.rgba.end(), pyramid_.levels[0].pixels, luma);
    enqueue_pyramid(executor_, pyramid_);
    texture_ = Texture::upload(arena_, pyramid_);
  }

  const Pyramid& pyramid() const { return pyramid_; }

  /// Adds the features of one view: the picture at `size`, shrunk by `foreshortening` in the direction `angle`.
  /// A negative `foreshortening` mirrors it. They keep `margin` of the view's pixels from the picture's edge, beyond
  /// which the real background is unknown.
  void look(float size, float foreshortening, float angle, int limit, float margin, Learned& learned) {
    const GreyImage& picture = pyramid_.levels[0];
    const Vec2 extent = to_vec2(picture.width, picture.height);
    const float zoom = size / std::max(extent.x, extent.y);
    const Mat2 view_from_picture{(zoom * foreshortening) * Vec2{std::cos(angle), std::sin(angle)},
                                 zoom * Vec2{-std::sin(angle), std::cos(angle)}};
    const auto span = [&](Vec2 row) {
      return round_to_int(std::abs(row.x) * extent.x + std::abs(row.y) * extent.y) + 2 * kCornerMargin;
    };

    Arena arena(executor_);
    const int width = span(view_from_picture.x);
    const int height = span(view_from_picture.y);
    const Pyramid view = Pyramid::allocate(arena, width, height, height);  // One level.
    const Mat2 picture_from_view = inverse(view_from_picture);
    const Vec2 origin =
        0.5F * (to_vec2(picture.width - 1, picture.height - 1) - picture_from_view * to_vec2(width - 1, height - 1));
    const int level = pyramid_.level_for(std::sqrt(std::abs(determinant(picture_from_view))));
    const RenderView render{texture_.levels.at(level), Pyramid::scale(level), picture_from_view, origin,
                            view.levels[0]};
    executor_.launch(teams_for_rows(height), render);
    const FeatureExtractor extractor(arena, view, limit);
    extractor.enqueue(executor_);

    const FeatureSet& found = *extractor.features();
    const float scale = 1 / (zoom * std::sqrt(std::abs(foreshortening)));
    for (int i = 0; i < found.count && learned.features.size() < kMaxReferenceFeatures; ++i) {
      const Vec2 pixel = render.to_picture(found.features[i].pixel);
      if (!picture.contains(pixel, margin * scale)) continue;
      learned.features.push_back({pixel, scale});
      learned.descriptors.push_back(found.descriptors[i]);
      learned.d_descriptor_d_picture.push_back(inverse(found.d_pixel_d_descriptor(i)) * view_from_picture);
    }
  }

 private:
  CpuExecutor executor_;
  Arena arena_;
  Pyramid pyramid_;
  Texture texture_;
};

/// Of the finest level that the picture has detail for. In a sharp picture, second differences are about as large in
/// each level as in the next, and in a blurred one they have a sixteenth of the energy.
float detail_px_of(const Pyramid& pyramid) {
  constexpr float kSharp = 0.2F;
  constexpr int kSoftestLevel = 3;
  const auto energy = [&](int i) {
    const GreyImage& level = pyramid.levels.at(i);
    std::int64_t total = 0;
    for (int y = 1; y + 1 < level.height; ++y) {
      for (int x = 1; x + 1 < level.width; ++x)
        total += square(level(x - 1, y) + level(x + 1, y) + level(x, y - 1) + level(x, y + 1) - 4 * level(x, y));
    }
    return static_cast<float>(total) / static_cast<float>(level.size());
  };
  // Noise hides the fall between the finest levels of a very soft picture, but not the whole fall.
  const auto is_soft_below = [&](int level) {
    return energy(level - 1) < kSharp * energy(level) &&
           energy(0) < std::pow(kSharp, static_cast<float>(level)) * energy(level);
  };
  // A picture that is only a little soft is placed best at full size.
  for (int level = std::min(kSoftestLevel, pyramid.count - 1); level > 1; --level) {
    if (is_soft_below(level)) return std::sqrt(2.0F) * Pyramid::scale(level);  // A frame's level is rounded down.
  }
  return 1;
}

/// The size of the coarsest level that keeps a good part of the picture's contrast between neighbours.
float least_size_of(const Pyramid& pyramid) {
  float best = 0;
  float size = 0;
  for (int i = 0; i < pyramid.count; ++i) {
    const GreyImage& level = pyramid.levels.at(i);
    std::int64_t total = 0;
    for (int y = 2; y < level.height; ++y) {
      for (int x = 2; x < level.width; ++x)
        total += square(level(x, y) - level(x - 2, y)) + square(level(x, y) - level(x, y - 2));
    }
    const float contrast = static_cast<float>(total) / static_cast<float>(level.size());
    best = std::max(best, contrast);
    if (contrast >= 0.3F * best) size = std::sqrt(static_cast<float>(level.size()));
  }
  return std::max(size, kLeastTargetSize);
}

/// Whether another place looks as much like this feature as a camera's picture of the feature itself would.
bool has_twin(const Learned& learned, int index) {
  constexpr float kUsualDistance = 24;  // Bits that a camera changes in a descriptor.
  const Feature own = learned.features[index];
  for (std::size_t other = 0; other < learned.features.size(); ++other) {
    const int distance = hamming_distance(learned.descriptors[index], learned.descriptors[other]);
    if (static_cast<float>(distance) * kMaxMatchRatio <= kUsualDistance &&
        norm(learned.features[other].pixel - own.pixel) > 2 * kSameSpot * own.scale)
      return true;
  }
  return false;
}

float enlarged_size(const Target& picture) {
  return kMaxEnlargement * static_cast<float>(std::max(picture.width, picture.height));
}

/// Three sizes to an octave: a frame's pyramid has only whole octaves.
float view_size(const Target& picture, int step) {
  return std::min(kLargestView, enlarged_size(picture)) * std::exp2(static_cast<float>(-step) / 3);
}

Learned learn_rare_views(Study& study, const Target& picture) {
  constexpr float kGrazing = 0.27F;  // 74 degrees.
  constexpr int kDirections = 12;    // The steeper the slant, the more its direction matters.
  constexpr int kFeatures = 90;
  Learned learned;
  for (int step = 2; view_size(picture, step) >= 2 * kSmallestView; ++step)
    study.look(view_size(picture, step), -1, 0, kFeaturesPerFrontalView / 2, 4, learned);
  for (int step = 1; step <= 4; ++step) {
    for (int direction = 0; direction < kDirections; ++direction) {
      const float angle = kPi * static_cast<float>(2 * direction + step % 2) / (2 * kDirections);
      study.look(view_size(picture, step), kGrazing, angle, kFeatures, 2, learned);
    }
  }
  return learned;
}

TargetLooks upload_looks(Arena& arena, const Learned& learned) {
  return {
      {arena.upload(learned.features), arena.upload(learned.descriptors), static_cast<int>(learned.features.size())},
      arena.upload(learned.d_descriptor_d_picture)};
}

Learned learn_features(Study& study, const Target& picture) {
  Learned spots;
  study.look(std::min(kJudgedView, enlarged_size(picture)), 1, 0, kFeaturesPerFrontalView, 8, spots);
  if (spots.features.size() < kMinCorners) {
    throw std::runtime_error(picture.name + ": too little detail to track (" + std::to_string(spots.features.size()) +
                             " corners, and a target needs " + std::to_string(kMinCorners) + ")");
  }

  Learned learned;
  const auto size_at = [&](int step) { return view_size(picture, step); };
  const int usual_step = std::max(round_to_int(3 * std::log2(size_at(0) / kUsualTargetSize)), 0);
  for (int step = 0; size_at(step) >= 1.5F * kSmallestView; ++step) {
    const auto before = static_cast<int>(learned.features.size());
    study.look(size_at(step), 1, 0, kFeaturesPerFrontalView, 4, learned);
    if (step != usual_step) continue;
    learned.first_usual = before;
    learned.usual = static_cast<int>(learned.features.size()) - before;
  }
  for (int i = 0; i < learned.usual; ++i)
    learned.repeated += has_twin(learned, learned.first_usual + i) ? 1 / static_cast<float>(learned.usual) : 0;
  // A small view has few features, so each must match: those are studied at twice as many sizes, and gently slanted
  // too.
  for (int step = 0; step < kSmallViews; ++step) {
    const float size = kSmallestView * std::exp2(static_cast<float>(2 - step) / 4);
    study.look(size, 1, 0, kFeaturesPerFrontalView, 4, learned);
    for (int direction = 0; direction < 4; ++direction)
      study.look(size, 0.8F, kPi * static_cast<float>(2 * direction + step % 2) / 8, kFeaturesPerSlantedView, 5,
                 learned);
  }
  for (int step = 1; step <= 5; ++step) {
    for (int direction = 0; direction < kSlantDirections; ++direction) {
      const float angle = kPi * static_cast<float>(2 * direction + step % 2) / (2 * kSlantDirections);
      study.look(size_at(step), kForeshortening, angle, kFeaturesPerSlantedView, 4, learned);
    }
  }
  return learned;
}

}  // namespace

TargetModel learn_target(Arena& arena, const Target& picture, TargetSearch last) {
  Study study(picture);
  TargetModel model{};
  model.texture = Texture::upload(arena, study.pyramid());
  model.metres_per_pixel = picture.width_m / static_cast<float>(picture.width);
  model.detail_px = 1;
  model.is_markers = picture.markers.has_value();
  if (model.is_markers) return model;
  model.board_columns = picture.chessboard ? picture.chessboard->columns : 0;
  if (model.is_chessboard()) {
    constexpr float kLeastSquarePx = 5;
    const float square_px = static_cast<float>(picture.width) / static_cast<float>(model.board_columns + 1);
    const float squares = std::sqrt(static_cast<float>(picture.rgba.size())) / square_px;
    model.repeated = 1;
    model.least_size = std::max(kLeastSquarePx * squares, kLeastTargetSize);
    model.inset = 0.5F * square_px;  // The outer squares of a real board are often cut short.
    return model;
  }
  const Learned learned = learn_features(study, picture);
  model.common = upload_looks(arena, learned);
  if (last == TargetSearch::kRare) model.rare = upload_looks(arena, learn_rare_views(study, picture));
  model.detail_px = detail_px_of(study.pyramid());
  model.first_usual = learned.first_usual;
  model.usual_features = learned.usual;
  model.repeated = learned.repeated;
  model.least_size = least_size_of(study.pyramid());
  return model;
}

}  // namespace orrery
