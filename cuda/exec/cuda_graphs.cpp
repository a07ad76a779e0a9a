// How a CudaDevice records its replays as graphs.
#include <set>
#include <utility>

#include "exec/cuda_device.hpp"

namespace orrery {
namespace {

/// CUDA 13 gave these calls a parameter for edge data. CUDA 12 has that form too, but only from driver 12.3 on.
#if CUDART_VERSION >= 13000
#define ORRERY_NO_EDGE_DATA(count) nullptr, (count)
#else
#define ORRERY_NO_EDGE_DATA(count) (count)
#endif

/// Where a capture stands: its next node will come after `nodes`.
struct Frontier {
  cudaGraph_t graph = nullptr;
  std::vector<cudaGraphNode_t> nodes;

  static Frontier of(cudaStream_t recorder) {
    cudaStreamCaptureStatus status{};
    cudaGraph_t graph = nullptr;
    const cudaGraphNode_t* nodes = nullptr;
    std::size_t count = 0;
    check_cuda(cudaStreamGetCaptureInfo(recorder, &status, nullptr, &graph, &nodes, ORRERY_NO_EDGE_DATA(&count)),
               "read a graph");
    return {graph, {nodes, nodes + count}};
  }
};

void go_on_after(cudaStream_t recorder, std::vector<cudaGraphNode_t> nodes) {
  check_cuda(cudaStreamUpdateCaptureDependencies(recorder, nodes.data(), ORRERY_NO_EDGE_DATA(nodes.size()),
                                                 cudaStreamSetCaptureDependencies),
             "branch a graph");
}

}  // namespace

void CudaDevice::replay(int key, const Enqueue& enqueue) {
  if (!graphs_.contains(key)) {
    check_cuda(cudaStreamBeginCapture(own_stream_.get(), cudaStreamCaptureModeThreadLocal), "begin a graph");
    const CudaHandle<cudaGraph_t> graph(capture(own_stream_.get(), enqueue, true), cudaGraphDestroy);
    cudaGraphExec_t executable = nullptr;
    check_cuda(cudaGraphInstantiate(&executable, graph.get(), cudaGraphInstantiateFlagUseNodePriority),
               "instantiate a graph");
    graphs_.try_emplace(key, executable, cudaGraphExecDestroy);
  }
  check_cuda(cudaGraphLaunch(graphs_.at(key).get(), stream()), "launch a graph");
}

cudaGraph_t CudaDevice::capture(cudaStream_t recorder, const Enqueue& enqueue, bool owns_graph) {
  cudaStream_t outer = std::exchange(recorder_, recorder);
  const LaunchScope scope = scope_;
  std::exception_ptr failure;
  try {
    enqueue();
  } catch (...) {
    failure = std::current_exception();
  }
  recorder_ = outer;
  scope_ = scope;
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(recorder, &graph);
  if (failure && owns_graph && graph != nullptr) cudaGraphDestroy(graph);
  if (failure) std::rethrow_exception(failure);
  check_cuda(status, "record a graph");
  return graph;
}

void CudaDevice::side_by_side(std::initializer_list<Enqueue> branches) {
  const std::vector<cudaGraphNode_t> start = Frontier::of(stream()).nodes;
  std::set<cudaGraphNode_t> ends;
  const int usual = priority_;
  for (const Enqueue& branch : branches) {
    go_on_after(stream(), start);
    priority_ = &branch == branches.begin() ? -1 : usual;
    branch();
    priority_ = usual;
    if (const std::vector<cudaGraphNode_t> end = Frontier::of(stream()).nodes; end != start)
      ends.insert(end.begin(), end.end());
  }
  go_on_after(stream(), ends.empty() ? start : std::vector(ends.begin(), ends.end()));
}

void CudaDevice::only_if(const bool* flag, const Enqueue& body) {
  if (!conditional_nodes) {
    scope_.gate = flag;
    body();
    scope_.gate = nullptr;
    return;
  }
  cudaGraphNodeParams wanted{};
  wanted.type = cudaGraphNodeTypeConditional;
  wanted.conditional.type = cudaGraphCondTypeIf;
  wanted.conditional.size = 1;
  check_cuda(cudaGraphConditionalHandleCreate(&wanted.conditional.handle, Frontier::of(stream()).graph),
             "make a graph's condition");
  launch_condition(wanted.conditional.handle, flag);
  const Frontier before = Frontier::of(stream());
  cudaGraphNode_t node = nullptr;
  check_cuda(
      cudaGraphAddNode(&node, before.graph, before.nodes.data(), ORRERY_NO_EDGE_DATA(before.nodes.size()), &wanted),
      "add a condition to a graph");
  go_on_after(stream(), {node});
  check_cuda(cudaStreamBeginCaptureToGraph(body_stream_.get(), *wanted.conditional.phGraph_out, nullptr, nullptr, 0,
                                           cudaStreamCaptureModeThreadLocal),
             "begin a graph");
  capture(body_stream_.get(), body, false);
}

void CudaDevice::timed(TimeSpan* span, const Enqueue& body) {
  scope_.span = span;
  body();
  scope_.span = nullptr;
}

}  // namespace orrery
