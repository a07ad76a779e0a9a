#include <doctest/doctest.h>

#include "gpu/resources.hpp"

namespace orrery::render {

// The other tests pass when the layer is silent. This shows that it would not be.
TEST_CASE("the validation layer reports a missing barrier" * doctest::test_suite("render")) {
  std::atomic<int> messages = 0;
  const Context context({.validation_messages = &messages}, Purpose::kDrawing);
  const Buffer buffer(context, 64, vk::BufferUsageFlagBits::eTransferDst, Residence::kDevice);
  for (const bool barrier : {true, false}) {
    context.run([&](const Commands& commands) {
      commands.fillBuffer(*buffer.handle, 0, 64, 1);
      if (barrier) memory_barrier(commands);
      commands.fillBuffer(*buffer.handle, 0, 64, 2);
    });
    CHECK(messages == (barrier ? 0 : 1));
  }
}

}  // namespace orrery::render
