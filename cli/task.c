#include "task.h"

static void *perform(void *user) {
    task *t = user;
    t->run(t->user);
    t->busy = false;
    return NULL;
}

void task_start(task *t, void (*run)(void *user), void *user) {
    t->run = run;
    t->user = user;
    t->busy = true;
    t->joinable = pthread_create(&t->thread, NULL, perform, t) == 0;
    if (!t->joinable) perform(t);
}

void task_await(task *t) {
    if (t->joinable) pthread_join(t->thread, NULL);
    t->joinable = false;
}
