#include "photos/photo_pair.hpp"

#include <algorithm>
#include <queue>

namespace orrery {
namespace {

std::vector<PhotoPairs> pairs_by_photo(int count, const PhotoPairs& pairs) {
  std::vector<PhotoPairs> by_photo(count);
  for (const PhotoPair* pair : pairs) {
    by_photo[pair->first].push_back(pair);
    by_photo[pair->second].push_back(pair);
  }
  return by_photo;
}

}  // namespace

std::vector<int> hops_from(int photo, int count, const PhotoPairs& pairs) {
  const std::vector<PhotoPairs> by_photo = pairs_by_photo(count, pairs);
  std::vector<int> hops(count, count);
  hops[photo] = 0;
  std::vector<int> queue{photo};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const int own = queue[next];
    for (const PhotoPair* pair : by_photo[own]) {
      const int other = pair->first + pair->second - own;
      if (hops[other] < count) continue;
      hops[other] = hops[own] + 1;
      queue.push_back(other);
    }
  }
  return hops;
}

/// By Prim's method.
std::vector<PhotoTree> span_photos(const std::vector<int>& photos, const PhotoPairs& pairs) {
  const int count = photos.empty() ? 0 : std::ranges::max(photos) + 1;
  const std::vector<PhotoPairs> by_photo = pairs_by_photo(count, pairs);
  const auto weaker = [](const PhotoPair* a, const PhotoPair* b) {
    return std::tuple(a->strength, a->first, a->second) < std::tuple(b->strength, b->first, b->second);
  };
  std::vector<bool> reached(count);
  std::vector<PhotoTree> trees;
  for (const int root : photos) {
    if (reached[root]) continue;
    PhotoTree& tree = trees.emplace_back();
    std::priority_queue<const PhotoPair*, PhotoPairs, decltype(weaker)> frontier;
    const auto reach = [&](int photo) {
      reached[photo] = true;
      tree.photos.push_back(photo);
      for (const PhotoPair* pair : by_photo[photo]) frontier.push(pair);
    };
    for (reach(root); !frontier.empty();) {
      const PhotoPair* pair = frontier.top();
      frontier.pop();
      if (reached[pair->first] && reached[pair->second]) continue;
      tree.pairs.push_back(pair);
      reach(reached[pair->first] ? pair->second : pair->first);
    }
  }
  return trees;
}

}  // namespace orrery
