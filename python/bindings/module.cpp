#include "bindings.h"
#include "ohmlens/base/input_error.h"

NB_MODULE(_core, module) {  // NOLINT(*-avoid-c-arrays,performance-unnecessary-value-param)
  using namespace ohmlens::python;
  nb::set_leak_warnings(false);  // PyTorch and notebooks hold objects until the very end
  module.attr("version") = OHMLENS_VERSION;
  module.attr("InputError") = nb::steal(PyErr_NewExceptionWithDoc(
      "ohmlens.InputError", "A fault that you can mend, in a file, an array or a keyword.",
      PyExc_ValueError, nullptr));
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const ohmlens::InputError& error) {
          PyErr_SetObject(static_cast<PyObject*>(type), str_of(error.what()).ptr());
        }
      },
      nb::object(module.attr("InputError")).release().ptr());
  for (const auto bind : {bind_settings, bind_surveys, bind_models, bind_jobs, bind_client_jobs,
                          bind_operator, bind_minimize}) {
    bind(module);
  }
}
