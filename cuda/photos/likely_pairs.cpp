#include "photos/likely_pairs.hpp"

#include <algorithm>
#include <utility>

#include "exec/parallel.hpp"
#include "features/descriptor_index.hpp"
#include "math/samples.hpp"
#include "photos/chain.hpp"

namespace orrery {
namespace {

constexpr int kDetour = 4;  // Pairs.

}  // namespace

LikelyPairs::LikelyPairs(const std::vector<StudiedPhoto>& photos, std::vector<int> chosen)
    : count_(static_cast<int>(photos.size())), chosen_(std::move(chosen)), votes_(count_, std::vector<float>(count_)) {
  constexpr std::size_t kVoters = 700;
  constexpr int kMaxDistance = 48;
  std::vector<Descriptor> descriptors;
  std::vector<int> owners;
  for (const int photo : chosen_) {
    descriptors.insert(descriptors.end(), photos[photo].descriptors.begin(), photos[photo].descriptors.end());
    owners.resize(descriptors.size(), photo);
  }
  const DescriptorIndex index(std::move(descriptors), owners.size() < 30'000 ? 12 : 16);
  in_parallel(chosen_.size(), 2, [&](int k) {
    const int photo = chosen_[k];
    std::vector<int> nearest(count_, kMaxDistance);
    std::vector<int> found;
    for (const Descriptor& voter : thinned(photos[photo].descriptors, kVoters)) {
      index.search(voter, kMaxDistance - 1, [&](int i, int distance) {
        if (owners[i] == photo) return;
        if (nearest[owners[i]] == kMaxDistance) found.push_back(owners[i]);
        nearest[owners[i]] = lesser(nearest[owners[i]], distance);
      });
      // A feature that many photos have tells little.
      const auto rivals = static_cast<float>(found.size());
      for (const int other : found)
        votes_[photo][other] += static_cast<float>(kMaxDistance - std::exchange(nearest[other], kMaxDistance)) / rivals;
      found.clear();
    }
  });
  for (int a = 0; a < count_; ++a) {
    for (int b = 0; b < a; ++b) votes_[a][b] = votes_[b][a] += votes_[a][b];
  }
}

void LikelyPairs::propose(int photo, int most, const std::function<float(int)>& score,
                          std::vector<PhotoNumbers>& pairs) {
  std::vector<std::pair<float, int>> ranked;
  for (const int other : chosen_) {
    if (const float own = other == photo ? 0 : score(other); own > 0) ranked.emplace_back(-own, other);
  }
  std::ranges::sort(ranked);
  for (int i = 0; i < lesser<int>(most, static_cast<int>(ranked.size())); ++i) {
    const PhotoNumbers numbers = std::minmax(photo, ranked[i].second);
    if (named_.insert(numbers).second) pairs.push_back(numbers);
  }
}

std::vector<PhotoNumbers> LikelyPairs::first() {
  constexpr int kMost = 4;
  std::vector<PhotoNumbers> pairs;
  for (const int photo : chosen_) {
    propose(
        photo, kMost, [&](int other) { return votes_[photo][other]; }, pairs);
    propose(
        photo, 1, [&](int other) { return other > photo ? static_cast<float>(count_ - other) : 0; }, pairs);
  }
  return pairs;
}

std::vector<PhotoNumbers> LikelyPairs::missing_links(const PhotoPairs& pairs, bool loops) {
  std::vector<PhotoNumbers> links;
  for (const int photo : chosen_) {
    const std::vector<int> hops = hops_from(photo, count_, pairs);
    const auto joined = std::ranges::count_if(hops, [&](int own) { return own < count_; });
    const auto votes_within = [&](int least_hops, int most_hops) {
      return [&, least_hops, most_hops](int other) {
        const bool wanted = hops[other] >= least_hops && hops[other] <= most_hops;
        return wanted && !named_.contains(std::minmax(photo, other)) ? 1 + votes_[photo][other] : 0;
      };
    };
    // The smaller its group, the more a photo may try. The larger side of a link need not look for it.
    if (2 * joined <= std::ssize(chosen_)) propose(photo, joined < 4 ? 6 : 2, votes_within(count_, count_), links);
    if (loops) propose(photo, 1, votes_within(kDetour, count_ - 1), links);
  }
  return links;
}

std::vector<PhotoNumbers> LikelyPairs::overlapping(const std::vector<int>& group,
                                                   const std::vector<PlacedCamera>& cameras, const PhotoPairs& pairs) {
  constexpr float kLeastOverlap = 0.1F;
  std::vector<PhotoNumbers> links;
  for (const int photo : group) {
    const std::vector<int> hops = hops_from(photo, count_, pairs);
    const int reach = std::ranges::count(hops, 1) < 4 ? 2 : 3;
    const auto score = [&](int other) {
      if (hops[other] < reach || hops[other] == count_ || named_.contains(std::minmax(photo, other))) return 0.0F;
      const float overlap = overlap_of(cameras[photo], cameras[other]);
      return overlap < kLeastOverlap ? 0 : overlap * static_cast<float>(hops[other]);
    };
    propose(photo, 2, score, links);
  }
  return links;
}

}  // namespace orrery
