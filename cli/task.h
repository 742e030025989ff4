/* A function that runs on a thread of its own, or at once if the system has no thread to give. */
#ifndef WM_CLI_TASK_H
#define WM_CLI_TASK_H

#include <pthread.h>
#include <stdbool.h>

/* Starts as all zeros, and may be started again once it has been awaited. */
typedef struct task {
    void (*run)(void *user);
    void *user;
    pthread_t thread;
    bool joinable;
    _Atomic bool busy;
} task;

void task_start(task *t, void (*run)(void *user), void *user);

/* Returns at once if the task was not started. */
void task_await(task *t);

static inline bool task_is_busy(const task *t) { return t->busy; }

#endif
