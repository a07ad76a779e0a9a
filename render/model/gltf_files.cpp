#include "model/gltf_files.hpp"

#include <strings.h>

#include <cstring>
#include <fstream>

#include "model/accessor.hpp"
#include "model/gltf_json.hpp"

namespace orrery::render {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMaxBytesNamed = std::uintmax_t{2} << 30;

/// On Windows and macOS, where many models are made, the case of a name does not matter.
fs::path in_any_case(fs::path path, const fs::path& name) {
  std::error_code error;
  for (const fs::path& part : name) {
    path /= part;
    if (fs::exists(path, error)) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(path.parent_path(), error)) {
      if (strcasecmp(entry.path().filename().c_str(), part.c_str()) == 0) path = entry.path();
    }
  }
  return path;
}

/// The files that a model may read: those in its folder, and below it.
class ModelFolder {
 public:
  explicit ModelFolder(const fs::path& folder) : root_(fs::weakly_canonical(fs::absolute(folder / "."))) {}

  /// The library's list of them, and their types, differ from version to version.
  template <class Callbacks = tinygltf::FsCallbacks>
  Callbacks callbacks() {
    Callbacks calls{};
    calls.user_data = this;
    calls.ExpandFilePath = [](const std::string& name, void* /*self*/) { return name; };
    calls.FileExists = [](const std::string& name, void* self) { return of(self).holds(name); };
    calls.ReadWholeFile = [](std::vector<unsigned char>* bytes, std::string* /*error*/, const std::string& name,
                             void* self) { return of(self).read(name, *bytes); };
    calls.WriteWholeFile = [](std::string* /*error*/, const std::string& /*name*/,
                              const std::vector<unsigned char>& /*bytes*/, void* /*self*/) { return false; };
    if constexpr (requires { calls.GetFileSizeInBytes; }) {
      calls.GetFileSizeInBytes = [](std::size_t* size, std::string* /*error*/, const std::string& name, void* self) {
        *size = fs::file_size(of(self).find(name));
        return true;
      };
    }
    return calls;
  }

  const std::vector<std::string>& files() const { return files_; }
  bool holds(const std::string& name) const {
    std::error_code ignored;
    return fs::is_regular_file(find(name), ignored);
  }

 private:
  static ModelFolder& of(void* self) { return *static_cast<ModelFolder*>(self); }

  fs::path find(const std::string& name) const {
    std::error_code error;
    fs::path path = fs::weakly_canonical(in_any_case(root_, name), error);
    if (error) return {};
    const fs::path within = path.lexically_relative(root_);
    if (within.empty() || *within.begin() == ".." || name.find("://") != std::string::npos ||
        name.find('\0') != std::string::npos)
      throw std::runtime_error("it names '" + first_line(name) + "', which is outside its folder");
    return path;
  }

  bool read(const std::string& name, std::vector<unsigned char>& bytes) {
    const fs::path path = find(name);
    const std::uintmax_t size = fs::file_size(path);
    if ((bytes_read_ += size) > kMaxBytesNamed)
      throw std::runtime_error("the files that it names are larger than 2 GiB");
    files_.push_back(path);
    bytes.resize(size);
    return std::ifstream(path, std::ios::binary)
        .read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size))
        .good();
  }

  fs::path root_;
  std::uintmax_t bytes_read_ = 0;
  std::vector<std::string> files_;
};

struct ImageKeeper {
  const tinygltf::Model& content;
  const ImageDecoder& decoder;
};

/// Without a size if it is unreadable, which matters only if it is drawn.
bool keep_encoded(tinygltf::Image* image, int /*index*/, std::string* /*error*/, std::string* /*warning*/,
                  int /*width*/, int /*height*/, const unsigned char* bytes, int count, void* keeper) {
  const auto& [content, decoder] = *static_cast<const ImageKeeper*>(keeper);
  if (image->bufferView < 0) image->image.assign(bytes, bytes + count);
  // The library has not checked that the bytes of a view exist.
  const std::span<const unsigned char> checked =
      image->bufferView >= 0 ? bytes_of_view(content, image->bufferView) : image->image;
  Size size;
  try {
    size = decoder.size(std::as_bytes(checked));
  } catch (const std::runtime_error&) {  // It is told of if it is drawn.
  }
  image->width = size.width;
  image->height = size.height;
  return true;
}

/// Of a GLB. The library trusts the length of the chunk that follows it.
std::string_view json_chunk(std::string_view file) {
  const auto length_at = [&](std::size_t offset, std::size_t header_bytes) {
    std::uint32_t length = 0;
    if (file.size() >= offset + header_bytes) std::memcpy(&length, &file[offset], sizeof(length));
    if (file.size() < offset + header_bytes + length) throw std::runtime_error("it is cut short");
    return std::size_t{length};
  };
  const std::size_t json_bytes = length_at(12, 8);
  if (file.size() >= 20 + json_bytes + 8) length_at(20 + json_bytes, 8);
  return file.substr(20, json_bytes);
}

/// The same GLB, with another JSON chunk.
std::string with_json_chunk(std::string_view file, std::string json) {
  json.resize((json.size() + 3) / 4 * 4, ' ');
  std::string changed = std::string(file.substr(0, 20)).append(json).append(file.substr(20 + json_chunk(file).size()));
  for (const auto& [offset, length] : {std::pair(8, changed.size()), {12, json.size()}}) {
    const auto word = static_cast<std::uint32_t>(length);
    std::memcpy(&changed[offset], &word, sizeof(word));
  }
  return changed;
}

}  // namespace

GltfFile read_gltf_file(std::span<const std::byte> bytes, const fs::path& folder, const ImageDecoder& images) {
  std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const bool binary = text.starts_with("glTF");
  ModelFolder files(folder);
  std::optional<std::string> adapted =
      adapt_gltf_json(binary ? json_chunk(text) : text, [&](const std::string& name) { return files.holds(name); });
  if (adapted && binary) adapted = with_json_chunk(text, *adapted);
  if (adapted) text = *adapted;
  if (text.size() > std::numeric_limits<unsigned>::max()) throw std::runtime_error("it is larger than 4 GiB");

  GltfFile file;
  ImageKeeper keeper{file.content, images};
  tinygltf::TinyGLTF parser;
  parser.SetFsCallbacks(files.callbacks());
  parser.SetImageLoader(keep_encoded, &keeper);
  std::string error;
  std::string warning;
  const auto size = static_cast<unsigned>(text.size());
  const bool parsed = binary
                          ? parser.LoadBinaryFromMemory(&file.content, &error, &warning,
                                                        reinterpret_cast<const unsigned char*>(text.data()), size, "")
                          : parser.LoadASCIIFromString(&file.content, &error, &warning, text.data(), size, "");
  if (!parsed) file.failure = "not a readable glTF file: " + first_line(error);
  file.files = files.files();
  return file;
}

}  // namespace orrery::render
