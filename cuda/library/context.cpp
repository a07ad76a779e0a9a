#include "library/arguments.hpp"
#include "library/backend.hpp"

namespace orrery {

Context::Context(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {}
Context::Context(Context&& other) noexcept = default;
Context& Context::operator=(Context&& other) noexcept = default;
Context::~Context() = default;

void Context::wait() { Backend::of(*this).device().wait(); }

Backend& Backend::of(Context& context) {
  Arguments("orrery::Context").require(context.backend_ != nullptr, "it was moved from");
  return *context.backend_;
}

}  // namespace orrery
