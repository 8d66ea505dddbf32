#pragma once

// Under `ulimit -v` or `ulimit -d`, OpenBLAS tries for ever to map a buffer that does not fit. So
// its buffers are mapped first. Without such a limit these do nothing.

namespace ohmlens {

/// Starts the program again, without OpenBLAS's own threads and malloc's further arenas, each of
/// which maps much and uses little.
void restart_within_address_limit(const char* const* argv);

/// Maps the buffers of as many threads as fit, up to the number wanted, and returns how many that
/// is. 0 stands for every core. Throws an InputError if none fits.
int threads_within_address_limit(int wanted);

}  // namespace ohmlens
