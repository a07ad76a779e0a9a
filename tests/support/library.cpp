#include "support/library.hpp"

#include "library/basic_backend.hpp"
#include "support/environment.hpp"
#include "support/shuffled_executor.hpp"

namespace orrery::test {

Context make_context() {
  if (backend() == "shuffled") return Backend::wrap(std::make_unique<BasicBackend<ShuffledExecutor>>());
  return backend() == "cuda" ? Context::cuda() : Context::cpu();
}

}  // namespace orrery::test
