#include "photos/photo_matcher.hpp"

#include <algorithm>
#include <utility>

#include "exec/parallel.hpp"
#include "photos/judge_pair.hpp"

namespace orrery {

PhotoPairs PhotoMatcher::match(std::vector<PhotoNumbers> wanted) {
  std::ranges::sort(wanted);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
  std::vector<PhotoNumbers> fresh = wanted;
  std::erase_if(fresh, [&](const PhotoNumbers& numbers) { return known_.contains(numbers); });
  // In batches, since a pair has many more matches before it is judged.
  constexpr std::size_t kBatch = 512;
  for (std::size_t done = 0; done < fresh.size();) {
    for (std::optional<PhotoPair>& pair :
         match_anew(std::span(fresh).subspan(done, lesser(kBatch, fresh.size() - done))))
      known_.emplace(fresh[done++], std::move(pair));
  }
  PhotoPairs pairs;
  for (const PhotoNumbers& numbers : wanted) {
    if (const std::optional<PhotoPair>& pair = known_.at(numbers)) pairs.push_back(&*pair);
  }
  return pairs;
}

std::vector<std::vector<PixelMatch>> PhotoMatcher::match_features(std::span<const PhotoNumbers> pairs) {
  const StudiedPhoto& first = photos_[pairs[0].first];
  std::vector<FeatureSet> queries(1);
  queries[0].count = first.queries;
  std::copy_n(first.descriptors.begin(), first.queries, queries[0].descriptors.begin());
  Feature* features = features_.reserve(kAtOnce * kMaxReferenceFeatures);
  Descriptor* descriptors = descriptors_.reserve(kAtOnce * kMaxReferenceFeatures);
  std::vector<Reference> references;
  for (const PhotoNumbers& numbers : pairs) {
    const StudiedPhoto& second = photos_[numbers.second];
    const std::size_t count = second.features.size();
    references.push_back({features, descriptors, static_cast<int>(count)});
    if (count == 0) continue;
    device_.copy(std::exchange(features, features + count), second.features.data(), count * sizeof(Feature));
    device_.copy(std::exchange(descriptors, descriptors + count), second.descriptors.data(),
                 count * sizeof(Descriptor));
  }
  enqueue_matching(device_, queries_.upload(queries), references_.upload(references), static_cast<int>(pairs.size()),
                   matches_.reserve(kAtOnce));
  const std::vector<Matches> found = device_.read(matches_.data(), pairs.size());

  std::vector<std::vector<PixelMatch>> matches(pairs.size());
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const StudiedPhoto& second = photos_[pairs[k].second];
    // Of several features that match one, the nearest keeps it.
    std::vector<int> keepers(second.features.size(), -1);
    for (int i = 0; i < first.queries && !keepers.empty(); ++i) {
      const int own = found[k][i];
      if (own < 0) continue;
      const auto distance = [&](int query) {
        return hamming_distance(first.descriptors[query], second.descriptors[own]);
      };
      if (keepers[own] < 0 || distance(i) < distance(keepers[own])) keepers[own] = i;
    }
    for (int i = 0; i < first.queries && !keepers.empty(); ++i) {
      if (const int own = found[k][i]; own >= 0 && keepers[own] == i)
        matches[k].push_back({first.features[i].pixel, second.features[own].pixel, second.features[own].scale});
    }
  }
  return matches;
}

std::vector<std::optional<PhotoPair>> PhotoMatcher::match_anew(std::span<const PhotoNumbers> pairs) {
  std::vector<PairJudge> judges;
  for (std::size_t done = 0; done < pairs.size(); done = judges.size()) {
    std::size_t count = 1;
    while (count < kAtOnce && done + count < pairs.size() && pairs[done + count].first == pairs[done].first) ++count;
    for (std::vector<PixelMatch>& matches : match_features(pairs.subspan(done, count))) {
      const auto [first, second] = pairs[judges.size()];
      judges.emplace_back(photos_[first], photos_[second], std::move(matches));
    }
  }
  std::vector<RayMatch> rays;
  std::vector<MatchRun> runs;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const std::vector<RayMatch>& own = judges[i].rays();
    runs.push_back({static_cast<int>(rays.size()), static_cast<int>(own.size()), judges[i].threshold(),
                    Random(seed_, pairs[i].first * kMaxPhotos + pairs[i].second).bits()});
    rays.insert(rays.end(), own.begin(), own.end());
  }
  device_.launch(static_cast<int>(runs.size()),
                 FitHomographies{rays_.upload(rays), runs_.upload(runs), fits_.reserve(runs.size())});
  const std::vector<Hypothesis<Mat3>> fits = device_.read(fits_.data(), runs.size());
  std::vector<std::optional<PhotoPair>> judged(pairs.size());
  in_parallel(pairs.size(), 4, [&](int i) {
    if (fits[i].valid) judged[i] = judges[i].judge(pairs[i], fits[i].model);
  });
  return judged;
}

}  // namespace orrery
