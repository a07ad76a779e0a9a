// Finding a camera's values in a tree of keys, whichever way a tool spells them.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "formats/keyed_tree.hpp"

namespace orrery::app {

/// In lower case, without underscores and the like.
std::string plain_key(const std::string& key);

/// As `plain_key` leaves them. Where a file has several, the first wins.
using Spellings = std::initializer_list<const char*>;

struct Field {
  std::string key;  ///< As it is spelled.
  YAML::Node value;

  /// Both throw unless all are finite.
  float number() const;
  /// A matrix's, from its `data`, from a list, or from a list of rows.
  std::vector<float> numbers() const;
};

/// By their plain keys.
using Fields = std::map<std::string, Field>;

Fields fields_of(const YAML::Node& node);

/// The keys of one camera. In a stereo pair's file they carry its mark, as do M1, left_camera_matrix and Camera2.fx.
class CameraKeys {
 public:
  CameraKeys(Fields fields, std::string mark) : fields_(std::move(fields)), mark_(std::move(mark)) {}

  /// Null if it is not there.
  const Field* find(Spellings spellings) const;
  /// Or what both cameras of a pair share.
  const Field* find_shared(Spellings spellings) const;
  /// A shared value as text. Empty if it is not there.
  std::string word(Spellings spellings) const;
  /// Whether a shared value is true, or a number other than zero.
  bool flag(Spellings spellings) const;
  /// The first key that has this in it, and is a list or a map.
  const Field* find_list_like(const char* part) const;

 private:
  Fields fields_;
  std::string mark_;
};

}  // namespace orrery::app
