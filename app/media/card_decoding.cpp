#include "media/card_decoding.hpp"

// All that FFmpeg's header takes from the toolkit's, which a build without nvcc lacks.
#define CUDA_VERSION 12000
using CUcontext = CUctx_st*;
using CUstream = CUstream_st*;

extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>
}

namespace orrery::app {

Owned<AVBufferRef> lend_to_ffmpeg(const DecodingCard& card) {
  // FFmpeg's own way to share a context would make every wait of ours a sleeping one.
  Owned<AVBufferRef> device(av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA));
  if (!device) return nullptr;
  auto* cuda = static_cast<AVCUDADeviceContext*>(reinterpret_cast<AVHWDeviceContext*>(device->data)->hwctx);
  cuda->cuda_ctx = card.context;
  cuda->stream = card.stream;
  if (av_hwdevice_ctx_init(device.get()) < 0) device.reset();
  return device;
}

bool is_on_card(const AVFrame& frame, int width, int height) {
  return frame.format == AV_PIX_FMT_CUDA && frame.width == width && frame.height == height &&
         reinterpret_cast<const AVHWFramesContext*>(frame.hw_frames_ctx->data)->sw_format == AV_PIX_FMT_NV12;
}

void copy_from_card(Device& card, const AVFrame& frame, std::uint8_t* pixels) {
  const std::size_t width = frame.width;
  const std::size_t height = frame.height;
  card.copy_rows(pixels, width, frame.data[0], frame.linesize[0], width, height);
  card.copy_rows(pixels + width * height, width, frame.data[1], frame.linesize[1], width, height / 2);
  card.wait();
}

int bring_to_host(AVFrame& frame) {
  const Owned<AVFrame> copy = own(av_frame_alloc());
  int status = av_hwframe_transfer_data(copy.get(), &frame, 0);
  if (status >= 0) status = av_frame_copy_props(copy.get(), &frame);
  if (status < 0) return status;
  av_frame_unref(&frame);
  av_frame_move_ref(&frame, copy.get());
  return 0;
}

}  // namespace orrery::app
