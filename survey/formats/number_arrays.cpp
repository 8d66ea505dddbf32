#include "ohmlens/survey/formats/number_arrays.h"

#include <matio.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/formats/text_table.h"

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
    for (Index entry = sparse.jc[column]; entry < sparse.jc[column + 1]; ++entry) {
      source.check(entry < entries.size() && sparse.ir[entry] < values.rows());
      values(sparse.ir[entry], column) = entries[entry];
    }
  }
}

/// At most half of its cells are numbers or stand for missing ones.
bool is_title(TextTable table) {
  std::size_t n_numbers = 0;
  for (std::size_t field = 0; field < table.fields().size(); ++field) {
    try {
      table.number(field);
      n_numbers += table.fields()[field].empty() ? 0 : 1;
    } catch (const InputError&) {
    }
  }
  return 2 * n_numbers <= table.fields().size() && table.n_numbers() < table.fields().size();
}

/// "1,05" is one number, since no whole number is written with a leading zero.
bool is_column_with_decimal_commas(TextTable table) {
  bool has_leading_zero = false;
  while (table.next_numbers()) {
    const auto& fields = table.fields();
    if (fields.size() > 2 || (fields.size() == 2 && table.text().find(',') == std::string::npos) ||
        table.text().find('.') != std::string::npos) {
      return false;
    }
    has_leading_zero |= fields.size() == 2 && fields[1].size() > 1 && fields[1][0] == '0';
  }
  return has_leading_zero;
}

}  // namespace

void NumberArray::fail(const std::string& cause) const {
  throw InputError(file, fmt::format("{} ({} x {}) {}", name.empty() ? "the table" : name,
                                     values.rows(), values.cols(), cause));
}

bool is_mat_file(const std::string& file) {
  std::string opening(6, ' ');
  if (std::error_code ignored; std::filesystem::is_regular_file(file, ignored)) {
    std::ifstream(file, std::ios::binary).read(opening.data(), std::ssize(opening));
  }
  return opening == "MATLAB";
}

std::vector<std::string> variables_in(const std::string& file) {
  const MatFile source(file);
  std::vector<std::string> names;
  while (const Variable variable{Mat_VarReadNextInfo(source.handle()), Mat_VarFree}) {
    if (variable->name != nullptr && variable->class_type >= MAT_C_SPARSE &&
        variable->class_type <= MAT_C_UINT64) {
      names.emplace_back(variable->name);
    }
  }
  source.check(true);
  return names;
}

NumberArray read_variable(const std::string& file, const std::string& name) {
  const MatFile source(file);
  const Variable variable(Mat_VarReadInfo(source.handle(), name.c_str()), Mat_VarFree);
  source.check(variable && variable->rank >= 2);
  double count = 1;
  for (int axis = 0; axis < variable->rank; ++axis) {
    count *= static_cast<double>(variable->dims[axis]);
  }
  if (count == 0 || count > max_array_entries) {
    throw InputError(file, fmt::format("{} has {:g} entries; it must have from 1 to {}", name,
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

NumberArray parse_number_rows(const std::string& file, std::string_view text) {
  TextTable table(file, text);
  if (is_column_with_decimal_commas(table)) {
    table.delimit_by(';');
  } else if (text.find(R"(",")") != std::string_view::npos) {
    table.delimit_by(',');
  }
  std::vector<double> entries;
  std::size_t width = 0;
  while (table.next_fields()) {
    const auto& fields = table.fields();
    if (width == 0 && is_title(table)) {
      if (lower_case(table.text()).find("imag") != std::string::npos && fields.size() == 2) {
        table.fail(
            "a column of imaginary parts would be taken for a frame; keep only the real ones");
      }
      continue;
    }
    width = width == 0 ? fields.size() : width;
    if (fields.size() != width) {
      table.fail(
          fmt::format("this row has {} values, but the first has {}; write NaN for a "
                      "missing one",
                      fields.size(), width));
    }
    for (std::size_t field = 0; field < width; ++field) {
      entries.push_back(table.number(field));
    }
  }
  if (entries.empty()) {
    throw InputError(file, "the file holds no rows of numbers");
  }
  const auto n_columns = static_cast<Index>(width);
  return {file, "",
          Eigen::Map<const RowMatrix>(entries.data(), std::ssize(entries) / n_columns, n_columns)};
}

}  // namespace ohmlens
