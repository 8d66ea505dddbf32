#include "watcher.h"

namespace ohmlens::python {

nb::dict row_of(const HistoryRow& row) {
  nb::dict named;
  named["iteration"] = row.iteration.index;
  named["chi2"] = row.iteration.chi2;
  named["weight"] = row.iteration.weight;
  named["step"] = row.iteration.step_length;
  named["pde_solves"] = row.cost.solves;
  named["seconds"] = row.seconds;
  return named;
}

void Watcher::call(const std::function<void()>& python) {
  const nb::gil_scoped_acquire lock;
  try {
    python();
  } catch (const nb::python_error& error) {
    is_stopped_ = true;
    if (error.matches(PyExc_KeyboardInterrupt)) {
      interrupt_ = std::current_exception();
    } else if (!error_ && !error.matches(PyExc_StopIteration)) {
      error_ = std::current_exception();
    }
  }
}

Log Watcher::log() {
  return [this](Level level, const std::string& line) {
    call([&] { log_(level == Level::warning, str_of(line)); });
  };
}

Watch Watcher::watch() {
  return {.should_stop =
              [this] {
                call([] {
                  if (PyErr_CheckSignals() != 0) {
                    throw nb::python_error();
                  }
                });
                return is_stopped_;
              },
          .observer =
              [this](const Attempt& attempt) {
                call([&] {
                  if (!callback_.is_none() && !error_) {
                    nb::dict row = row_of(attempt.history.back());
                    row["method"] = str_of(attempt.method);
                    row["time_step"] = attempt.time_step;
                    is_stopped_ = nb::cast<bool>(nb::bool_(callback_(row))) || is_stopped_;
                  }
                });
              }};
}

void Watcher::rethrow(bool keeps_model) const {
  if (error_ || (interrupt_ && !keeps_model)) {
    std::rethrow_exception(error_ ? error_ : interrupt_);
  }
}

}  // namespace ohmlens::python
