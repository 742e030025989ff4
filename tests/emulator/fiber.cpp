#include "fiber.h"

#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

#include "fault.h"
#include "sanitizer.h"

#ifdef WM_ASAN
#include <sanitizer/common_interface_defs.h>
#endif

// A finished fiber never returns from these frames, so a sanitizer must keep no record of them.
#define WM_UNSANITIZED __attribute__((no_sanitize("address", "thread")))

#ifdef WM_EMULATOR_OWN_SWITCH
// Pushes the registers that a callee must keep, swaps stacks and pops them. swapcontext would also save the
// signal mask, at the price of a system call.
extern "C" void wm_emulator_switch(void **save, void *resume);
asm(R"(
    .pushsection .text
    .p2align 4
    .type wm_emulator_switch, @function
wm_emulator_switch:
    .irp register, rbp, rbx, r12, r13, r14, r15
    push %\register
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .irp register, r15, r14, r13, r12, rbx, rbp
    pop %\register
    .endr
    ret
    .size wm_emulator_switch, . - wm_emulator_switch
    .popsection
)");
#endif

namespace emulator {
namespace {

constexpr size_t STACK_BYTES = size_t{256} << 10; // only the pages touched take memory
constexpr size_t STAGGER_BYTES = 576;             // keeps the stack tops of a warp in different cache sets

struct Pool {
    std::mutex mutex;
    std::vector<Fiber *> idle;
    size_t made = 0;
};

Pool &pool() {
    static Pool &the_pool = *new Pool; // never destroyed, which keeps the fibers reachable at exit
    return the_pool;
}

thread_local Fiber *leaving, *arriving;

} // namespace

Fiber *Fiber::make(size_t serial) {
    const auto guard = size_t(sysconf(_SC_PAGESIZE));
    void *map = mmap(nullptr, guard + STACK_BYTES, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (map == MAP_FAILED || mprotect(map, guard, PROT_NONE) != 0) fault("no memory for a thread's stack");
    auto *fiber = new Fiber;
    fiber->stack_ = static_cast<char *>(map) + guard;
    fiber->stack_bytes_ = STACK_BYTES - serial % 32 * STAGGER_BYTES;
    return fiber;
}

std::vector<Fiber *> Fiber::borrow(size_t count) {
    const std::lock_guard lock(pool().mutex);
    std::vector<Fiber *> &idle = pool().idle;
    while (idle.size() < count) idle.push_back(make(pool().made++));
    std::vector<Fiber *> fibers(idle.end() - ptrdiff_t(count), idle.end());
    idle.resize(idle.size() - count);
    return fibers;
}

void Fiber::give_back(const std::vector<Fiber *> &fibers) {
    const std::lock_guard lock(pool().mutex);
    pool().idle.insert(pool().idle.end(), fibers.begin(), fibers.end());
}

void Fiber::restart(Fiber *(*body)()) {
    body_ = body;
#ifdef WM_EMULATOR_OWN_SWITCH
    // From the top: a null return address for enter, enter itself, and six registers of zeros.
    void **frame = reinterpret_cast<void **>(stack_ + stack_bytes_) - 8;
    for (int i = 0; i < 8; i++) frame[i] = i == 6 ? reinterpret_cast<void *>(&enter) : nullptr;
    stack_pointer_ = static_cast<void *>(frame);
#else
    if (getcontext(&context_) != 0) fault("getcontext failed");
    context_.uc_stack.ss_sp = stack_;
    context_.uc_stack.ss_size = stack_bytes_;
    makecontext(&context_, enter, 0);
#endif
}

WM_UNSANITIZED void Fiber::enter() {
    Fiber *self = arriving;
    self->arrive();
    self->switch_to(*self->body_());
}

WM_UNSANITIZED void Fiber::switch_to(Fiber &next) {
    leaving = this;
    arriving = &next;
#ifdef WM_ASAN
    __sanitizer_start_switch_fiber(&fake_stack_, next.stack_, next.stack_bytes_);
#endif
#ifdef WM_EMULATOR_OWN_SWITCH
    wm_emulator_switch(&stack_pointer_, next.stack_pointer_);
#else
    if (swapcontext(&context_, &next.context_) != 0) fault("swapcontext failed");
#endif
    arrive();
}

WM_UNSANITIZED void Fiber::arrive() {
#ifdef WM_ASAN
    const void *stack = nullptr; // this is how the host thread's own stack becomes known
    __sanitizer_finish_switch_fiber(fake_stack_, &stack, &leaving->stack_bytes_);
    leaving->stack_ = static_cast<char *>(const_cast<void *>(stack));
#endif
}

} // namespace emulator
