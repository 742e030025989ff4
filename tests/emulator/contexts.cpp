// The context that is current on each thread, as the runtime and the driver see it.
#include <cstring>

#include "machine.h"

namespace emulator {
namespace {

char primary_contexts[EMULATOR_MAX_CARDS]; // only their addresses matter

thread_local bool has_context;
thread_local int chosen_card; // by cudaSetDevice. The runtime goes there when it needs a context.

cudaError_t bind(int card) {
    if (machine().setup.card[card].prohibited) return cudaErrorDevicesUnavailable;
    current_card = card;
    has_context = machine().counts.started[card] = true;
    return cudaSuccess;
}

cudaError_t get_device(int *device, int index) {
    const Call call("cuDeviceGet", Call::WITHOUT_CONTEXT);
    *device = index;
    return check_card(call, index);
}

cudaError_t retain_primary(void **context, int device) {
    const Call call("cuDevicePrimaryCtxRetain", Call::WITHOUT_CONTEXT);
    if (const cudaError_t error = check_card(call, device)) return error;
    if (machine().setup.card[device].prohibited) return cudaErrorDevicesUnavailable;
    *context = &primary_contexts[device];
    return cudaSuccess;
}

// These two only swap a pointer of the thread's, so no test makes them fail.

cudaError_t get_current(void **context) {
    *context = has_context ? &primary_contexts[current_card] : nullptr;
    return cudaSuccess;
}

cudaError_t set_current(void *context) {
    const std::lock_guard lock(machine().mutex);
    if (context) return bind(int(static_cast<char *>(context) - primary_contexts));
    has_context = false;
    current_card = chosen_card;
    return cudaSuccess;
}

} // namespace

thread_local int current_card;

cudaError_t require_context() { return has_context ? cudaSuccess : bind(chosen_card); }

void forget_context() {
    has_context = false;
    current_card = chosen_card = 0;
}

} // namespace emulator

using namespace emulator;

int emulator_current_card() { return has_context ? current_card : -1; }

cudaError_t cudaGetDevice(int *device) {
    const Call call(__func__, Call::WITHOUT_CONTEXT);
    if (!call.error()) *device = current_card;
    return report(call.error());
}

cudaError_t cudaSetDevice(int device) {
    const Call call(__func__, Call::WITHOUT_CONTEXT);
    cudaError_t error = check_card(call, device);
    if (!error) error = bind(device);
    if (!error) chosen_card = device;
    return report(error);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **address, unsigned /*version*/,
                                             unsigned long long /*flags*/, void * /*outcome*/) {
    const std::pair<const char *, void *> known[] = {
        {"cuDeviceGet", reinterpret_cast<void *>(get_device)},
        {"cuDevicePrimaryCtxRetain", reinterpret_cast<void *>(retain_primary)},
        {"cuCtxGetCurrent", reinterpret_cast<void *>(get_current)},
        {"cuCtxSetCurrent", reinterpret_cast<void *>(set_current)}};
    const Call call(__func__, Call::WITHOUT_CONTEXT);
    *address = nullptr;
    for (const auto &[known_name, function] : known)
        if (!call.error() && std::strcmp(name, known_name) == 0) *address = function;
    return report(call.error());
}
