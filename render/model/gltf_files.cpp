#include "model/gltf_files.hpp"

#include <stb_image.h>

#include <cstring>
#include <fstream>

#include "model/accessor.hpp"

namespace orrery::render {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMaxBytesNamed = std::uintmax_t{2} << 30;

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
    calls.FileExists = [](const std::string& name, void* self) { return fs::is_regular_file(of(self).find(name)); };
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

 private:
  static ModelFolder& of(void* self) { return *static_cast<ModelFolder*>(self); }

  fs::path find(const std::string& name) const {
    std::error_code error;
    fs::path path = fs::weakly_canonical(root_ / name, error);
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

/// Without a size if it is unreadable, which matters only if it is drawn.
bool keep_encoded(tinygltf::Image* image, int /*index*/, std::string* /*error*/, std::string* /*warning*/,
                  int /*width*/, int /*height*/, const unsigned char* bytes, int size, void* file) {
  const auto& content = *static_cast<const tinygltf::Model*>(file);
  if (image->bufferView >= 0) {  // The library has not checked that these bytes exist.
    const tinygltf::BufferView& view = referred(content.bufferViews, image->bufferView, "buffer view");
    const std::size_t whole = referred(content.buffers, view.buffer, "buffer").data.size();
    if (view.byteOffset > whole || view.byteLength > whole - view.byteOffset)
      throw std::runtime_error("an image reaches past the end of its buffer");
  } else {
    image->image.assign(bytes, bytes + size);
  }
  if (stbi_info_from_memory(bytes, size, &image->width, &image->height, nullptr) == 0) image->width = image->height = 0;
  return true;
}

/// The library walks JSON by recursion.
void require_shallow(std::string_view json) {
  constexpr int kDeepest = 128;
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    i += quoted && c == '\\' ? 1 : 0;
    quoted ^= c == '"';
    if (!quoted) depth += (c == '[' || c == '{' ? 1 : 0) - (c == ']' || c == '}' ? 1 : 0);
    if (depth > kDeepest) throw std::runtime_error("its JSON is nested more than 128 deep");
  }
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

}  // namespace

GltfFile read_gltf_file(std::span<const std::byte> bytes, const fs::path& folder) {
  if (bytes.size() > std::numeric_limits<unsigned>::max()) throw std::runtime_error("it is larger than 4 GiB");
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const bool binary = text.starts_with("glTF");
  require_shallow(binary ? json_chunk(text) : text);

  GltfFile file;
  ModelFolder files(folder);
  tinygltf::TinyGLTF parser;
  parser.SetFsCallbacks(files.callbacks());
  parser.SetImageLoader(keep_encoded, &file.content);
  std::string error;
  std::string warning;
  const auto size = static_cast<unsigned>(bytes.size());
  const bool parsed = binary
                          ? parser.LoadBinaryFromMemory(&file.content, &error, &warning,
                                                        reinterpret_cast<const unsigned char*>(text.data()), size, "")
                          : parser.LoadASCIIFromString(&file.content, &error, &warning, text.data(), size, "");
  if (!parsed) file.failure = "not a readable glTF file: " + first_line(error);
  file.files = files.files();
  return file;
}

}  // namespace orrery::render
