#include "ohmlens/base/plug_in.h"

#include <dlfcn.h>

#include <array>
#include <cmath>
#include <memory>
#include <stdexcept>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/limits.h"
#include "ohmlens/base/parallel.h"

namespace ohmlens {
namespace {

using HeapBlock = std::array<char, 1 << 15>;  // too small to be mapped apart

/// The loader ends the process if it cannot allocate its own records, even to report that a library
/// did not fit. So this leaves a few free megabytes in the heap, under a block that it returns.
std::unique_ptr<HeapBlock> room_in_heap() {
  std::array<std::unique_ptr<HeapBlock>, 128> blocks;
  for (std::unique_ptr<HeapBlock>& block : blocks) {
    block.reset(new (std::nothrow) HeapBlock());
  }
  return std::move(blocks.back());
}

}  // namespace

const void* load_plug_in(const std::string& name) {
  const auto top = std::isfinite(address_limit()) ? room_in_heap() : nullptr;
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
