#include <matio.h>

#include <algorithm>
#include <format>
#include <memory>
#include <mutex>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/io/formats/mat_file.h"

namespace ohmlens {
namespace {

using Variable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

/// matio reports damage only through its log.
class MatFile {
 public:
  explicit MatFile(const std::string& file) : file_(file) {
    complaint().clear();
    Mat_LogInitFunc("ohmlens", [](int, char* message) { complaint() = message; });
    handle_.reset(Mat_Open(file.c_str(), MAT_ACC_RDONLY));
    check(handle_ != nullptr);
  }

  mat_t* handle() const { return handle_.get(); }
  void check(bool is_sound) const {
    if (!is_sound || !complaint().empty()) {
      throw InputError(file_, "the MAT file is damaged or cut short" +
                                  (complaint().empty() ? "" : " (" + complaint() + ")"));
    }
  }

 private:
  static std::string& complaint() {
    static std::string text;
    return text;
  }

  static inline std::mutex one_at_a_time;  // matio's log and HDF5 are not for threads

  std::scoped_lock<std::mutex> lock_{one_at_a_time};
  std::string file_;
  std::unique_ptr<mat_t, decltype(&Mat_Close)> handle_{nullptr, Mat_Close};
};

void copy_numbers(const void* data, matio_types type, Eigen::Ref<Vector> target) {
  const auto copy = [&]<class Number>(Number) {
    std::copy_n(static_cast<const Number*>(data), target.size(), target.data());
  };
  switch (type) {
    case MAT_T_DOUBLE:
      return copy(double{});
    case MAT_T_SINGLE:
      return copy(float{});
    case MAT_T_INT8:
      return copy(mat_int8_t{});
    case MAT_T_UINT8:
      return copy(mat_uint8_t{});
    case MAT_T_INT16:
      return copy(mat_int16_t{});
    case MAT_T_UINT16:
      return copy(mat_uint16_t{});
    case MAT_T_INT32:
      return copy(mat_int32_t{});
    case MAT_T_UINT32:
      return copy(mat_uint32_t{});
    case MAT_T_INT64:
      return copy(mat_int64_t{});
    case MAT_T_UINT64:
      return copy(mat_uint64_t{});
    default:
      target.setConstant(missing);
  }
}

const void* real_part(const matvar_t& variable, const void* data) {
  return variable.isComplex != 0 ? static_cast<const mat_complex_split_t*>(data)->Re : data;
}

void copy_sparse(const MatFile& source, const matvar_t& variable, Matrix& values) {
  const auto& sparse = *static_cast<const mat_sparse_t*>(variable.data);
  source.check(sparse.njc == values.cols() + 1 && sparse.ndata <= sparse.nir);
  Vector entries(sparse.ndata);
  copy_numbers(real_part(variable, sparse.data), variable.data_type, entries);
  for (Index column = 0; column < values.cols(); ++column) {
    for (Index entry = sparse.jc[column]; std::cmp_less(entry, sparse.jc[column + 1]); ++entry) {
      source.check(entry < entries.size() && sparse.ir[entry] < values.rows());
      values(sparse.ir[entry], column) = entries[entry];
    }
  }
}

/// matio misses the class that Python's hdf5storage writes, but HDF5 converts any numbers.
bool is_numeric(const MatFile& source, matvar_t& variable) {
  if (variable.class_type == MAT_C_EMPTY && Mat_GetVersion(source.handle()) == MAT_FT_MAT73 &&
      variable.rank >= 2 && variable.dims[0] * variable.dims[1] > 0) {
    variable.class_type = MAT_C_DOUBLE;
    variable.data_type = MAT_T_DOUBLE;
    variable.data_size = sizeof(double);
  }
  return variable.class_type >= MAT_C_SPARSE && variable.class_type <= MAT_C_UINT64;
}

std::vector<std::string> variables_in(const std::string& file) {
  const MatFile source(file);
  std::vector<std::string> names;
  while (const Variable variable{Mat_VarReadNextInfo(source.handle()), Mat_VarFree}) {
    // One without a name holds the data of objects.
    if (variable->name != nullptr && variable->name[0] != '\0' && is_numeric(source, *variable)) {
      names.emplace_back(variable->name);
    }
  }
  source.check(true);
  return names;
}

NumberArray read_variable(const std::string& file, const std::string& name) {
  const MatFile source(file);
  const Variable variable(Mat_VarReadInfo(source.handle(), name.c_str()), Mat_VarFree);
  source.check(variable && variable->rank >= 2 && is_numeric(source, *variable));
  double count = 1;
  for (int axis = 0; axis < variable->rank; ++axis) {
    count *= static_cast<double>(variable->dims[axis]);
  }
  if (count == 0 || count > max_array_entries) {
    throw InputError(file, std::format("{} has {:g} entries; it must have from 1 to {}", name,
                                       count, max_array_entries));
  }
  source.check(Mat_VarReadDataAll(source.handle(), variable.get()) == 0 &&
               variable->data != nullptr);
  const auto n_rows = static_cast<Index>(variable->dims[0]);
  NumberArray array{file, name, Matrix::Zero(n_rows, static_cast<Index>(count) / n_rows),
                    variable->isComplex != 0, variable->rank > 2};
  if (variable->class_type == MAT_C_SPARSE) {
    copy_sparse(source, *variable, array.values);
  } else {
    Eigen::Map<Vector> entries(array.values.data(), array.values.size());
    copy_numbers(real_part(*variable, variable->data), variable->data_type, entries);
  }
  return array;
}

}  // namespace

extern "C" const MatioPlugIn ohmlens_plug_in{variables_in, read_variable};

}  // namespace ohmlens
