#pragma once

#include <nanobind/eigen/dense.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "ohmlens/app/parameters/settings.h"
#include "ohmlens/base/parallel.h"

namespace ohmlens::python {

namespace nb = nanobind;

/// NumPy's memory, as it is.
using Numbers = Eigen::Ref<const Vector>;
using Table = Eigen::Ref<const RowMatrix>;

void bind_settings(nb::module_& module);
void bind_surveys(nb::module_& module);
void bind_models(nb::module_& module);
void bind_jobs(nb::module_& module);
void bind_client_jobs(nb::module_& module);
void bind_operator(nb::module_& module);
void bind_minimize(nb::module_& module);

/// Texts may quote a file that is not in UTF-8.
inline nb::str str_of(const std::string& text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

inline nb::list list_of(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) {
    list.append(str_of(text));
  }
  return list;
}

/// A read-only array in the memory of `owner`. Strides count entries.
template <class Scalar>
nb::object view(nb::handle owner, const Scalar* data, std::initializer_list<std::size_t> shape,
                std::initializer_list<std::int64_t> strides = {}) {
  return nb::cast(nb::ndarray<nb::numpy, const Scalar>(data, shape, owner, strides));
}

inline nb::object view(nb::handle owner, const Vector& values) {
  return view(owner, values.data(), {static_cast<std::size_t>(values.size())});
}

/// NumPy takes over its memory.
template <class Dense>
nb::object array_of(Dense values) {
  return nb::cast(std::move(values));
}

inline nb::object points_of(Index count, const std::function<Position(int)>& point) {
  RowMatrix points(count, 3);
  for (int i = 0; i < count; ++i) {
    points.row(i) = point(i);
  }
  return array_of(std::move(points));
}

/// Runs it on so many threads, while other Python threads go on.
template <class Work>
auto released(int threads, const Work& work) {
  const nb::gil_scoped_release release;
  return on_threads(threads, work);
}

}  // namespace ohmlens::python
