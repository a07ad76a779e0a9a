// Work that lets other Python threads run.
#pragma once

#include <functional>

namespace orrery::python {

/// If Python begins to exit on another thread meanwhile, it never returns: taking the GIL then would crash.
void without_gil(const std::function<void()>& work);

/// Such work should then end soon.
bool python_exits();

/// For `atexit`. It waits a little for the work of daemon threads, since the statics that this uses are about to go.
void prepare_exit();

}  // namespace orrery::python
