#include <algorithm>
#include <glm/gtc/type_ptr.hpp>

#include "model/gltf_parts.hpp"

namespace orrery::render {
namespace {

class SceneReader {
 public:
  SceneReader(const tinygltf::Model& file, Model& model) : file_(file), model_(model), places_(file.nodes.size(), -1) {}

  /// Breadth first, so that parents come before their children.
  void add_trees(const std::vector<int>& roots, bool drawn) {
    const std::size_t first = sources_.size();
    for (const int root : roots) add_node(root, -1, drawn);
    for (std::size_t i = first; i < sources_.size(); ++i) {
      for (const int child : file_.nodes[sources_[i]].children) add_node(child, static_cast<int>(i), drawn);
    }
  }

  /// Exporters may leave a skeleton out of the scene.
  void add_other_trees() {
    std::vector<bool> is_child(file_.nodes.size());
    for (const tinygltf::Node& node : file_.nodes) {
      for (const int child : node.children) {
        referred(file_.nodes, child, "node");
        is_child[child] = true;
      }
    }
    for (int index = 0; index < std::ssize(places_); ++index) {
      if (places_[index] < 0 && !is_child[index]) add_trees({index}, false);
    }
    // No root leads to what is left.
    if (const auto left = std::ranges::find(places_, -1); left != places_.end())
      throw std::runtime_error("node " + std::to_string(left - places_.begin()) +
                               " or one above it is its own ancestor");
  }

  void add_skin(const tinygltf::Skin& source) {
    Skin& skin = model_.skins.emplace_back();
    for (const int joint : source.joints) skin.joints.push_back(referred(places_, joint, "node"));
    skin.joint_from_mesh.assign(skin.joints.size(), glm::mat4(1));
    if (source.inverseBindMatrices < 0) return;
    const std::vector<glm::dvec4> columns = read_accessor(file_, source.inverseBindMatrices, true);
    if (columns.size() < 4 * skin.joints.size()) throw std::runtime_error("a skin has fewer matrices than joints");
    for (std::size_t i = 0; i < 4 * skin.joints.size(); ++i)
      skin.joint_from_mesh[i / 4][static_cast<int>(i % 4)] = columns[i];
  }

  void add_animation(const tinygltf::Animation& source) {
    Animation& animation = model_.animations.emplace_back(Animation{source.name});
    for (const tinygltf::AnimationChannel& channel : source.channels) add_track(source, channel, animation);
  }

 private:
  void add_node(int index, int parent, bool drawn) {
    const tinygltf::Node& source = referred(file_.nodes, index, "node");
    if (places_[index] >= 0) {
      if (!drawn) return;  // The scene may start below the top of its tree.
      throw std::runtime_error("node " + std::to_string(index) + " is its own ancestor, or has two parents");
    }
    places_[index] = static_cast<int>(sources_.size());
    sources_.push_back(index);
    Node& node = model_.nodes.emplace_back(Node{.parent = parent});
    if (source.matrix.size() == 16) node.matrix = glm::mat4(glm::make_mat4(source.matrix.data()));
    node.rest = {or_default(source.translation, glm::vec4(0)), or_default(source.rotation, node.rest.rotation),
                 or_default(source.scale, glm::vec4(1))};
    if (drawn && source.mesh >= 0) give_mesh(source, node);
  }

  void give_mesh(const tinygltf::Node& source, Node& node) const {
    const tinygltf::Mesh& mesh = referred(file_.meshes, source.mesh, "mesh");
    node.mesh = source.mesh;
    node.skin = std::max(source.skin, -1);
    std::size_t targets = 0;
    for (const Primitive& primitive : model_.meshes[node.mesh]) {
      targets = std::max(targets, primitive.morph_boxes.size());
      if (node.skin >= 0 && primitive.joint_boxes.size() > referred(file_.skins, node.skin, "skin").joints.size())
        throw std::runtime_error("a mesh names a joint that its skin lacks");
    }
    for (const double weight : source.weights.empty() ? mesh.weights : source.weights)
      node.rest.weights.push_back(static_cast<float>(weight));
    node.rest.weights.resize(targets);
  }

  void add_track(const tinygltf::Animation& source, const tinygltf::AnimationChannel& channel,
                 Animation& animation) const {
    static const std::map<std::string, Property> kProperties{{"translation", Property::kTranslation},
                                                             {"rotation", Property::kRotation},
                                                             {"scale", Property::kScale},
                                                             {"weights", Property::kWeights}};
    const auto property = kProperties.find(channel.target_path);
    if (property == kProperties.end() || channel.target_node < 0) return;
    Track track{referred(places_, channel.target_node, "node"), property->second};
    const bool weights = track.property == Property::kWeights;
    const int components = weights ? 1 : (track.property == Property::kRotation ? 4 : 3);
    const std::size_t width = weights ? model_.nodes[track.node].rest.weights.size() : components;
    if (width == 0) return;

    const tinygltf::AnimationSampler& sampler = referred(source.samplers, channel.sampler, "animation sampler");
    if (sampler.interpolation == "STEP") track.interpolation = Interpolation::kStep;
    if (sampler.interpolation == "CUBICSPLINE") track.interpolation = Interpolation::kCubic;
    for (const glm::dvec4& time : read_accessor(file_, sampler.input))
      track.times.push_back(static_cast<float>(time.x));
    for (const glm::vec4 value : read_accessor(file_, sampler.output))
      track.values.insert(track.values.end(), &value.x, &value.x + components);
    if (track.times.empty() || !std::ranges::is_sorted(track.times) ||
        track.values.size() != width * track.times.size() * (track.interpolation == Interpolation::kCubic ? 3 : 1)) {
      throw std::runtime_error("an animation's times are out of order, or do not match its values");
    }
    animation.duration = std::max(animation.duration, track.times.back());
    animation.tracks.push_back(std::move(track));
  }

  const tinygltf::Model& file_;
  Model& model_;
  std::vector<int> places_;   ///< Of the file's nodes in the model, or -1.
  std::vector<int> sources_;  ///< The reverse.
};

}  // namespace

void add_scene(const tinygltf::Model& file, Model& model) {
  if (file.scenes.empty()) return;
  SceneReader reader(file, model);
  reader.add_trees(referred(file.scenes, std::max(file.defaultScene, 0), "scene").nodes, true);
  reader.add_other_trees();
  for (const tinygltf::Skin& skin : file.skins) reader.add_skin(skin);
  for (const tinygltf::Animation& animation : file.animations) reader.add_animation(animation);
}

}  // namespace orrery::render
