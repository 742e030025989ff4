// What the emulator's own tests share.
#ifndef WM_EMULATOR_FIXTURES_H
#define WM_EMULATOR_FIXTURES_H

#include <functional>
#include <string>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

#include "emulator/control.h"
#include "emulator/kernel.h"
#include "support/check.h"

#define CHECK_CUDA(call) CHECK_EQUAL(call, cudaSuccess)

constexpr unsigned ALL = 0xffffffff;

// A stream, and some zeroed integers on the current card.
struct Bench {
    cudaStream_t stream = nullptr;
    int *data = nullptr;
    size_t count;

    explicit Bench(size_t integers) : count(integers) {
        CHECK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        CHECK_CUDA(cudaMalloc(reinterpret_cast<void **>(&data), count * sizeof *data));
        CHECK_CUDA(cudaMemsetAsync(data, 0, count * sizeof *data, stream));
    }
    Bench(const Bench &) = delete;
    Bench &operator=(const Bench &) = delete;
    ~Bench() {
        CHECK_CUDA(cudaFree(data));
        CHECK_CUDA(cudaStreamDestroy(stream));
    }

    [[nodiscard]] std::vector<int> read() const {
        std::vector<int> copy(count);
        CHECK_CUDA(cudaGetLastError());
        CHECK_CUDA(cudaMemcpyAsync(copy.data(), data, count * sizeof *data, cudaMemcpyDefault, stream));
        CHECK_CUDA(cudaStreamSynchronize(stream));
        return copy;
    }
};

// Runs a kernel that has an integer of output for each thread.
inline std::vector<int> run(void (*kernel)(int *), unsigned blocks, unsigned threads,
                            size_t shared_bytes = 0) {
    const Bench bench(size_t{blocks} * threads);
    WM_LAUNCH(kernel, blocks, threads, shared_bytes, bench.stream, bench.data);
    return bench.read();
}

// In a child process, `action` ends the program with a message that contains `words`.
inline void check_dies(const std::function<void()> &action, const char *words) {
    int ends[2];
    CHECK(pipe(ends) == 0);
    const pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        const rlimit no_core{0, 0};
        CHECK(setrlimit(RLIMIT_CORE, &no_core) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
        emulator_reset(nullptr);
        action();
        _exit(0);
    }
    close(ends[1]);
    std::string message;
    for (char letter = 0; read(ends[0], &letter, 1) == 1;) message += letter;
    close(ends[0]);
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && status != 0);
    if (message.find(words) == std::string::npos) FAIL("no \"%s\" in: %s", words, message.c_str());
}

#endif
