#include <nanobind/stl/string.h>

#include "cli/report.hpp"
#include "exec/cuda_probe.hpp"
#include "formats/calibration.hpp"
#include "python/arrays.hpp"
#include "python/gil.hpp"

namespace orrery::python {
namespace {

/// A message may quote a file's name, which need not be UTF-8.
void raise(PyObject* type, const std::exception& error) {
  const nb::object message = nb::steal(PyUnicode_DecodeFSDefault(error.what()));
  PyErr_SetObject(type, message.ptr());
}

void translate(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const app::FileError& error) {
    raise(PyExc_OSError, error);
  } catch (const app::UsageError& error) {
    raise(PyExc_ValueError, error);
  }
}

}  // namespace
}  // namespace orrery::python

NB_MODULE(_core, module) {  // NOLINT: the macro's own names and arguments.
  using namespace orrery;
  using namespace orrery::python;
  nb::register_exception_translator(translate);
  nb::set_leak_warnings(false);  // A thread's kernels may outlive the interpreter.
  module.attr("version") = ORRERY_VERSION;
  module.def("probe_cuda", [] {
    const CudaProbe probe = probe_cuda();
    return nb::make_tuple(probe.usable, probe.text);
  });
  module.def("read_camera", [](const nb::bytes& file) {
    return to_fields(app::read_calibration(std::string(file.c_str(), file.size())));
  });
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(prepare_exit));
  bind_arrays(module);
  bind_kernels(module);
  bind_session(module);
}
