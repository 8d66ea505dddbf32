#pragma once

#include <optional>
#include <span>
#include <utility>

namespace ohmlens {

/// The processes of an MPI run. They all take the same steps, each on its own part of the mesh, and
/// add up the results. All of them call the functions that communicate together, from one thread
/// each.
class Communicator {
 public:
  /// This process alone, for which MPI is not even loaded.
  Communicator() = default;
  /// One of the host's, as MPI_Comm_c2f gives it.
  explicit Communicator(int handle);
  /// MPI_COMM_WORLD. Starts MPI unless the host has, and then ends it at exit.
  static Communicator world();
  /// The same if a launcher such as mpirun has started several processes, and else this one alone.
  static Communicator of_launcher();

  int rank() const { return shape_.rank; }
  int size() const { return shape_.size; }
  /// Of the ranks that share this machine's memory.
  int local_size() const { return shape_.local_size; }
  /// The first and the number of this rank's items, of so many.
  std::pair<std::ptrdiff_t, std::ptrdiff_t> share_of(std::ptrdiff_t count) const {
    const std::ptrdiff_t first = count * rank() / size();
    return {first, count * (rank() + 1) / size() - first};
  }
  /// For a library that needs MPI even on one rank, which this starts.
  int handle() const;

  void sum(std::span<double> values) const;
  void sum(std::span<float> values) const;
  double sum(double value) const;
  /// Of a vector or a matrix.
  template <class Dense>
  Dense summed(Dense own) const {
    sum(std::span(own.data(), own.size()));
    return own;
  }
  double least(double value) const;
  double greatest(double value) const { return -least(-value); }
  bool any(bool condition) const { return least(condition ? 0 : 1) == 0; }
  /// Ends all ranks, after a failure on some of them. Alone, it does nothing.
  void abort(int status) const;

  struct Shape {
    int rank = 0;
    int size = 1;
    int local_size = 1;
  };

 private:
  std::optional<int> handle_;
  Shape shape_;
};

struct MpiPlugIn {
  static constexpr auto name = "mpi";

  /// Starts MPI if need be, and returns the handle of all processes or of this one.
  int (*start)(bool is_launched_with_others, bool wants_all);
  Communicator::Shape (*shape_of)(int handle);
  void (*sum)(int handle, std::span<double> values);
  void (*sum_floats)(int handle, std::span<float> values);
  double (*least)(int handle, double value);
  void (*abort)(int handle, int status);
};

}  // namespace ohmlens
