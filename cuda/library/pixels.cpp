#include "library/arguments.hpp"
#include "library/backend.hpp"
#include "warp/gather_rgba.hpp"

namespace orrery {

void convert_to_rgba(Context& context, const StridedImage& image, std::span<std::uint32_t> rgba) {
  const Arguments check("convert_to_rgba");
  check.require(image.data != nullptr && image.width > 0 && image.height > 0, "the image is empty");
  check.same_size("rgba", check.count(rgba.size()), static_cast<std::size_t>(image.width) * image.height);
  Backend& backend = Backend::of(context);
  check.require(backend.device().kind() != ExecutorKind::kCuda || backend.device().holds(image.data),
                "with CUDA, the image must be in device memory");
  Staging staging = backend.stage();
  backend.device().launch(teams_for_rows(image.height),
                          GatherRgba{image, {staging.place(rgba), image.width, image.height}});
  staging.finish();
}

}  // namespace orrery
