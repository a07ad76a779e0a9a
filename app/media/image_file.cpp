#include "media/image_file.hpp"

#include <zlib.h>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "media/ffmpeg.hpp"

namespace orrery::app {
namespace {

using namespace std::string_literals;

/// It marks an image as Orrery's own. A program that edits the image writes its XMP anew, in another form.
constexpr std::string_view kXmpStart =
    "<?xpacket begin=\"\xEF\xBB\xBF\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>"
    R"(<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">)"
    R"(<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:CreatorTool="Orrery")";
constexpr std::string_view kXmpEnd = R"(/></rdf:RDF></x:xmpmeta><?xpacket end="r"?>)";

std::string big_endian(std::size_t value, int bytes) {
  std::string text;
  for (int i = bytes - 1; i >= 0; --i) text += static_cast<char>(value >> (8 * i) & 255);
  return text;
}

/// As an APP1 segment, after the JFIF segment if there is one.
void insert_in_jpeg(std::string& file, const std::string& xmp) {
  const auto byte = [&](std::size_t i) { return static_cast<std::size_t>(static_cast<unsigned char>(file.at(i))); };
  const std::string body = "http://ns.adobe.com/xap/1.0/\0"s + xmp;
  file.insert(byte(3) == 0xE0 ? 4 + (byte(4) << 8 | byte(5)) : 2, "\xFF\xE1" + big_endian(body.size() + 2, 2) + body);
}

std::string encode_as(const AVFrame& picture, AVPixelFormat stored, const std::string& xmp_attributes) {
  start_ffmpeg();
  const bool png = stored != AV_PIX_FMT_YUVJ444P;
  const AVCodec* encoder = avcodec_find_encoder(png ? AV_CODEC_ID_PNG : AV_CODEC_ID_MJPEG);
  const Owned<AVCodecContext> codec = own(avcodec_alloc_context3(encoder));
  codec->width = picture.width;
  codec->height = picture.height;
  codec->pix_fmt = stored;
  codec->color_range = AVCOL_RANGE_JPEG;
  codec->time_base = {1, 1};
  codec->sample_aspect_ratio = {1, 1};
  codec->compression_level = 1;  // Frame dumps spend most of their time here.
  codec->flags |= AV_CODEC_FLAG_QSCALE;
  AVDictionary* options = nullptr;
  av_dict_set(&options, "pred", png ? "up" : nullptr, 0);
  const int status = avcodec_open2(codec.get(), encoder, &options);
  av_dict_free(&options);
  const auto check = [&](int result) { check_ffmpeg(result, png ? "PNG" : "JPEG", "the image could not be encoded"); };
  check(status);

  const Owned<AVFrame> frame = make_frame(picture.width, picture.height, codec->pix_fmt);
  frame->quality = 2 * FF_QP2LAMBDA;
  Scaler().convert(picture, *frame);
  std::string bytes;
  const auto keep = [&](AVPacket& packet) { bytes.assign(packet.data, packet.data + packet.size); };
  check(encode_frame(*codec, frame.get(), keep));
  check(encode_frame(*codec, nullptr, keep));
  (png ? insert_in_png : insert_in_jpeg)(bytes, own_xmp(xmp_attributes));
  return bytes;
}

}  // namespace

void insert_in_png(std::string& file, const std::string& xmp) {
  constexpr std::size_t kAfterHeader = 8 + 25;
  const std::string chunk = "iTXtXML:com.adobe.xmp\0\0\0\0\0"s + xmp;
  const uLong check = crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size());
  file.insert(kAfterHeader, big_endian(chunk.size() - 4, 4) + chunk + big_endian(check, 4));
}

ImageType image_type_of(const std::filesystem::path& path) {
  const std::string extension = lower_case_extension(path);
  if (extension == ".png") return ImageType::kPng;
  if (extension == ".jpg" || extension == ".jpeg") return ImageType::kJpeg;
  throw UsageError(path.string() + ": the name of an image must end in .jpg or .png");
}

std::string encode_image(const PictureView& picture, ImageType type, Alpha alpha, const std::string& xmp_attributes) {
  const AVPixelFormat png = alpha == Alpha::kKeep ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24;
  return encode_as(*borrow_frame(picture.width, picture.height, AV_PIX_FMT_RGBA, picture.rgba),
                   type == ImageType::kPng ? png : AV_PIX_FMT_YUVJ444P, xmp_attributes);
}

std::string encode_deep_png(int width, int height, const std::uint16_t* rgb) {
  return encode_as(*borrow_frame(width, height, AV_PIX_FMT_RGB48, rgb), AV_PIX_FMT_RGB48BE, "");
}

std::string encode_deep_grey_png(int width, int height, const std::uint16_t* grey, const std::string& xmp_attributes) {
  return encode_as(*borrow_frame(width, height, AV_PIX_FMT_GRAY16, grey), AV_PIX_FMT_GRAY16BE, xmp_attributes);
}

std::string own_xmp(const std::string& attributes) { return std::string(kXmpStart).append(attributes).append(kXmpEnd); }

bool is_own_panorama_xmp(std::string_view bytes) {
  return bytes.find(std::string(kXmpStart) + kPanoramaMark) != std::string_view::npos;
}

bool is_own_image(std::string_view start) {
  return (start.starts_with("\x89PNG") || start.starts_with("\xFF\xD8")) &&
         start.find(kXmpStart) != std::string_view::npos;
}

void write_image(const std::filesystem::path& path, const PictureView& picture) {
  write_file(path, encode_image(picture, image_type_of(path), Alpha::kDrop));
}

}  // namespace orrery::app
