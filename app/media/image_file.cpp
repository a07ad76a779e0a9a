#include "media/image_file.hpp"

#include <cstring>

#include "files/files.hpp"
#include "media/frame_packer.hpp"
#include "report.hpp"

namespace orrery::app {
namespace {

Picture first_picture(DecoderInput input) {
  const Decoder decoder(std::move(input));
  const FrameFormat natural = natural_format(decoder);
  const FrameFormat format{natural.width, natural.height};
  Picture picture{format.width, format.height, std::vector<std::uint32_t>(format.bytes() / 4)};
  FramePacker().pack(decoder, format, reinterpret_cast<std::uint8_t*>(picture.rgba.data()));
  return picture;
}

}  // namespace

Picture read_image(const std::filesystem::path& path, std::int64_t most_pixels) {
  DecoderInput input = file_input(path);
  input.most_pixels = most_pixels;
  return first_picture(std::move(input));
}

Picture decode_image(const std::string& name, std::span<const std::byte> bytes) {
  return first_picture({.name = name, .read = [&](std::uint8_t* buffer, int size) {
                          const std::size_t count = std::min(bytes.size(), static_cast<std::size_t>(size));
                          std::memcpy(buffer, bytes.data(), count);
                          bytes = bytes.subspan(count);
                          return count == 0 ? AVERROR_EOF : static_cast<int>(count);
                        }});
}

ImageType image_type_of(const std::filesystem::path& path) {
  const std::string extension = lower_case_extension(path);
  if (extension == ".png") return ImageType::kPng;
  if (extension == ".jpg" || extension == ".jpeg") return ImageType::kJpeg;
  throw UsageError(path.string() + ": the name of an image must end in .jpg or .png");
}

std::string encode_image(const PictureView& picture, ImageType type, Alpha alpha) {
  start_ffmpeg();
  const bool png = type == ImageType::kPng;
  const AVPixelFormat png_format = alpha == Alpha::kKeep ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24;
  const AVCodec* encoder = avcodec_find_encoder(png ? AV_CODEC_ID_PNG : AV_CODEC_ID_MJPEG);
  const Owned<AVCodecContext> codec = own(avcodec_alloc_context3(encoder));
  codec->width = picture.width;
  codec->height = picture.height;
  codec->pix_fmt = png ? png_format : AV_PIX_FMT_YUVJ444P;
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
  Scaler().convert(*borrow_frame(picture.width, picture.height, AV_PIX_FMT_RGBA, picture.rgba), *frame);
  std::string bytes;
  const auto keep = [&](AVPacket& packet) { bytes.assign(packet.data, packet.data + packet.size); };
  check(encode_frame(*codec, frame.get(), keep));
  check(encode_frame(*codec, nullptr, keep));
  return bytes;
}

void write_image(const std::filesystem::path& path, const PictureView& picture) {
  write_file(path, encode_image(picture, image_type_of(path), Alpha::kDrop));
}

}  // namespace orrery::app
