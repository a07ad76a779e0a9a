// A source whose frames come from one of FFmpeg's decoders.
#pragma once

#include "media/frame_packer.hpp"
#include "media/source.hpp"

namespace orrery::app {

class DecodedSource : public Source {
 public:
  /// It is given the flag that cancels this source.
  using MakeInput = std::function<DecoderInput(const std::atomic<bool>& cancelled)>;

  explicit DecodedSource(const MakeInput& make_input);

  /// Only if the card gives the very same first frame.
  bool decode_on(const DecodingCard& card) override;
  std::optional<double> read(std::uint8_t* pixels) override;
  void seek(double seconds) override;

 protected:
  /// Moves the decoder to the next frame, and returns its time. Nothing at the end.
  virtual std::optional<double> advance();
  void pack(std::uint8_t* pixels);

  std::shared_ptr<Device> card_;  ///< If it decodes. Before the decoder, which uses its stream.
  std::unique_ptr<Decoder> decoder_;

 private:
  using Colours = std::pair<AVColorSpace, AVColorRange>;

  static Colours colours_of(const AVFrame& frame) { return {frame.colorspace, frame.color_range}; }

  std::string name_;
  Colours colours_;  ///< Of its first frame.
  std::vector<std::uint8_t> staged_;
  FramePacker packer_;
  bool is_file_ = false, started_ = false;
};

}  // namespace orrery::app
