#include <unistd.h>

#include "exec/cuda_device.hpp"
#include "interop/display_link.hpp"

namespace orrery {
namespace {

/// Calls `import(duplicate)`. An import that succeeds owns the descriptor; one that fails does not.
template <class Import>
void import_descriptor(int descriptor, const char* action, Import import) {
  const int duplicate = dup(descriptor);
  const cudaError_t status = import(duplicate);
  if (status != cudaSuccess && duplicate >= 0) close(duplicate);
  check_cuda(status, action);
}

CudaHandle<cudaExternalSemaphore_t> import_semaphore(int descriptor) {
  cudaExternalSemaphore_t semaphore = nullptr;
  import_descriptor(descriptor, "import Vulkan's semaphore", [&](int duplicate) {
    cudaExternalSemaphoreHandleDesc handle{};
    handle.type = cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd;
    handle.handle.fd = duplicate;
    return cudaImportExternalSemaphore(&semaphore, &handle);
  });
  return {semaphore, cudaDestroyExternalSemaphore};
}

class Surface {
 public:
  explicit Surface(cudaArray_t array) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    check_cuda(cudaCreateSurfaceObject(&handle_, &resource), "create a surface");
  }
  Surface(const Surface&) = delete;
  Surface& operator=(const Surface&) = delete;
  ~Surface() { cudaDestroySurfaceObject(handle_); }

  cudaSurfaceObject_t handle() const { return handle_; }

 private:
  cudaSurfaceObject_t handle_ = 0;
};

class SharedLink final : public DisplayLink {
 public:
  SharedLink(CudaDevice& device, const DisplayRing& ring)
      : device_(device), written_(import_semaphore(ring.written_semaphore)) {
    for (const DisplaySlot& slot : ring.slots)
      slots_.push_back(
          {map_image(slot.camera), map_image(slot.panorama), map_frame(slot.frame), map_image(slot.depth)});
  }

  ~SharedLink() override { cudaStreamSynchronize(device_.stream()); }

  SlotViews views(int slot) const override { return slots_.at(slot); }

  void release(const Handover& handover, int /*view_width*/, int /*view_height*/) override {
    cudaExternalSemaphore_t semaphore = written_.get();
    cudaExternalSemaphoreSignalParams signal{};
    signal.params.fence.value = handover.written;
    check_cuda(cudaSignalExternalSemaphoresAsync(&semaphore, &signal, 1, device_.stream()), "signal Vulkan");
  }

 private:
  cudaExternalMemory_t import_memory(const DisplayMemory& shared) {
    cudaExternalMemory_t memory = nullptr;
    import_descriptor(shared.descriptor, "import Vulkan's memory", [&](int duplicate) {
      cudaExternalMemoryHandleDesc handle{};
      handle.type = cudaExternalMemoryHandleTypeOpaqueFd;
      handle.handle.fd = duplicate;
      handle.size = shared.allocation_bytes;
      handle.flags = cudaExternalMemoryDedicated;
      return cudaImportExternalMemory(&memory, &handle);
    });
    memories_.emplace_back(memory, cudaDestroyExternalMemory);
    return memory;
  }

  PixelSink map_image(const DisplayMemory& shared) {
    if (shared.width == 0) return {};
    cudaExternalMemoryMipmappedArrayDesc description{};
    description.formatDesc = {8, 8, 8, 8, cudaChannelFormatKindUnsigned};
    description.extent = {static_cast<std::size_t>(shared.width), static_cast<std::size_t>(shared.height), 0};
    description.flags = cudaArraySurfaceLoadStore;
    description.numLevels = 1;
    cudaMipmappedArray_t levels = nullptr;
    check_cuda(cudaExternalMemoryGetMappedMipmappedArray(&levels, import_memory(shared), &description),
               "map Vulkan's image");
    arrays_.emplace_back(levels, cudaFreeMipmappedArray);
    cudaArray_t array = nullptr;
    check_cuda(cudaGetMipmappedArrayLevel(&array, levels, 0), "map Vulkan's image");
    return {{nullptr, shared.width, shared.height}, surfaces_.emplace_back(std::make_unique<Surface>(array))->handle()};
  }

  layout::SharedFrame* map_frame(const DisplayMemory& shared) {
    cudaExternalMemoryBufferDesc description{};
    description.size = sizeof(layout::SharedFrame);
    void* buffer = nullptr;
    check_cuda(cudaExternalMemoryGetMappedBuffer(&buffer, import_memory(shared), &description), "map Vulkan's buffer");
    buffers_.emplace_back(buffer, cudaFree);
    return static_cast<layout::SharedFrame*>(buffer);
  }

  CudaDevice& device_;
  CudaHandle<cudaExternalSemaphore_t> written_;
  // Mappings come after the memory that they map, and so are freed before it.
  std::vector<CudaHandle<cudaExternalMemory_t>> memories_;
  std::vector<CudaHandle<void*>> buffers_;
  std::vector<CudaHandle<cudaMipmappedArray_t>> arrays_;
  std::vector<std::unique_ptr<Surface>> surfaces_;
  std::vector<SlotViews> slots_;
};

}  // namespace

std::unique_ptr<DisplayLink> link_by_sharing(CudaDevice& device, const DisplayRing& ring) {
  return std::make_unique<SharedLink>(device, ring);
}

}  // namespace orrery
