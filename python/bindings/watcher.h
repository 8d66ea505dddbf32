#pragma once

#include "bindings.h"
#include "ohmlens/app/run/jobs.h"

namespace ohmlens::python {

/// Lets a job that runs without the interpreter's lock call back into Python. An exception there
/// stops the job after its step, since it may not be able to end at once.
class Watcher {
 public:
  /// `log` takes whether a line is a warning, and the line. `callback`, if any, takes a dict, and
  /// may ask to stop.
  Watcher(nb::object log, nb::object callback)
      : log_(std::move(log)), callback_(std::move(callback)) {}

  Log log();
  Watch watch();
  /// Raises what a call has raised. Ctrl-C is passed over if the job has a model so far.
  void rethrow(bool keeps_model) const;

 private:
  void call(const std::function<void()>& python);

  nb::object log_;
  nb::object callback_;
  bool is_stopped_ = false;
  std::exception_ptr interrupt_;
  std::exception_ptr error_;
};

/// A row of history.csv.
nb::dict row_of(const HistoryRow& row);

}  // namespace ohmlens::python
