#include "bench/bench.hpp"

#include <fmt/format.h>

#include "bench/benchmarks.hpp"
#include "cli/report.hpp"
#include "formats/json.hpp"

namespace orrery::app {
namespace {

std::string as_json(const Figure& figure, const BackendChoice& backend) {
  std::string line =
      fmt::format(R"({{"work": {}, "backend": "{}", "device": {}, "ms": {:.5g})", json_string(figure.work),
                  backend.name(), json_string(backend.cuda.usable ? backend.cuda.text : "CPU"), figure.ms);
  if (!figure.against.empty()) {
    line += fmt::format(R"(, "against": {}, "against_ms": {:.5g}, "ratio": {:.4g})", json_string(figure.against),
                        figure.against_ms, figure.ms / figure.against_ms);
  }
  if (figure.p99_ms > 0) line += fmt::format(R"(, "p99_ms": {:.5g})", figure.p99_ms);
  if (!figure.note.empty()) line += R"(, "note": )" + json_string(figure.note);
  return line + "}\n";
}

std::string as_row(const Figure& figure) {
  std::string line = fmt::format("{:<40} {:>9.4f} ms", figure.work, figure.ms);
  if (!figure.against.empty())
    line += fmt::format("  {:.3g} x {} ({:.4f} ms)", figure.ms / figure.against_ms, figure.against, figure.against_ms);
  if (figure.p99_ms > 0) line += fmt::format("  99%: {:.4f} ms", figure.p99_ms);
  return line + (figure.note.empty() ? "" : "  " + figure.note) + "\n";
}

}  // namespace

void run(const BenchOptions& options) {
  const BackendChoice backend(options.backend);
  say("timing " + backend.description);
  const Report report = [&](const Figure& figure) { print(options.json ? as_json(figure, backend) : as_row(figure)); };
  if (!options.clip.empty()) return bench_clip(options.clip, options.backend, report);
  const auto wanted = [&](BenchPart part) { return options.only.value_or(part) == part; };
  if (wanted(BenchPart::kPnp)) bench_pnp(backend, options.peers, report);
  if (wanted(BenchPart::kWarp)) bench_warp_maps(backend, report);
  if (wanted(BenchPart::kSvd)) bench_svd(backend, report);
  if (wanted(BenchPart::kPoints)) bench_points(backend, report);
  if (wanted(BenchPart::kBundle)) bench_bundle(backend, report);
  if (wanted(BenchPart::kFrame)) bench_frame(options.backend, report);
}

}  // namespace orrery::app
