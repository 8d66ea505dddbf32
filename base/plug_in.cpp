#include "ohmlens/base/plug_in.h"

#include <dlfcn.h>

#include <cmath>
#include <stdexcept>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/limits.h"
#include "ohmlens/base/parallel.h"

namespace ohmlens {

const void* load_plug_in(const std::string& name) {
  void* const module = dlopen(("libohmlens_" + name + ".so").c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* const table = module != nullptr ? dlsym(module, "ohmlens_plug_in") : nullptr;
  if (module == nullptr && std::isfinite(address_limit())) {
    throw InputError(
        std::format("the memory is limited to {:.2g} GB by ulimit, which seems too "
                    "little for the libraries: {}",
                    1e-9 * address_limit(), dlerror()));
  }
  if (table == nullptr) {
    throw std::runtime_error(std::string("a part of ohmlens cannot be loaded: ") + dlerror());
  }
  return table;
}

std::future<void> start_loading(const std::string& name) {
  if (std::isfinite(address_limit())) {  // then what it maps must be known before memory is planned
    load_plug_in(name);
    return {};
  }
  parallel_for(2, [](std::ptrdiff_t) {});  // TBB's own start would have to wait for the loader
  return std::async(std::launch::async, [name] { load_plug_in(name); });
}

}  // namespace ohmlens
