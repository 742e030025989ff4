#ifndef WM_EMULATOR_GRID_H
#define WM_EMULATOR_GRID_H

#include <functional>

#include "emulator/kernel.h"

namespace emulator {

// Runs every thread of a launch to its end, on the calling host thread.
void run_grid(const Launch &launch, const std::function<void()> &body);

// Memory of exactly this size, aligned as cudaMalloc's and full of bytes that depend on `seed`. Release it
// with free.
void *allocate_garbage(size_t bytes, uint64_t seed);

} // namespace emulator

#endif
