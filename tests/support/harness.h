/* The command line and the main loop of a harness. Its main file includes this, after defining:
 *
 *   rig_pointer              the type of what each case is given
 *   check_rig(rig_pointer)   which runs after each case
 *   LARGEST_SIZE             only if its cases come in sizes, from 1 to this */
#ifndef WM_TESTS_HARNESS_H
#define WM_TESTS_HARNESS_H

#include <getopt.h>
#include <signal.h>
#include <unistd.h>

#include "support/check.h"
#include "support/injection.h"

#ifndef LARGEST_SIZE
#define LARGEST_SIZE 0
#endif

typedef struct suite {
    const char *name;
    void (*check)(rig_pointer r, uint64_t number);
    uint64_t usual, most; /* numbers of cases; a suite with no usual ones runs only when named */
} suite;

typedef struct settings {
    const char *program, *devices, *isa, *suites;
    uint64_t seed, cases, size; /* 0 if not given */
    bool verbose;
    const suite *table;
    int table_size;
} settings;

static _Noreturn void exit_with_usage(const settings *s) {
    fprintf(stderr,
            "usage: %s [--device LIST] [--isa NAME] [--suite NAME,...] [--seed N] [--cases N]%s [--verbose]\n"
            "Each suite runs the cases numbered from the seed on. The suites are",
            s->program, LARGEST_SIZE ? " [--size N]" : "");
    for (int i = 0; i < s->table_size; i++) fprintf(stderr, " %s", s->table[i].name);
    fputs(".\n", stderr);
    exit(2);
}

static uint64_t parse_number(const settings *s, const char *text) {
    char *end = NULL;
    const uint64_t number = strtoull(text, &end, 10);
    if (end == text || *end) exit_with_usage(s);
    return number;
}

static settings parse_settings(int argc, char **argv, const suite *table, int table_size) {
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'}, {"isa", required_argument, NULL, 'i'},
        {"suite", required_argument, NULL, 'u'},  {"seed", required_argument, NULL, 's'},
        {"cases", required_argument, NULL, 'c'},  {"size", required_argument, NULL, 'z'},
        {"verbose", no_argument, NULL, 'v'},      {0}};
    settings s = {.program = argv[0], .devices = "cpu", .table = table, .table_size = table_size};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'd': s.devices = optarg; break;
        case 'i': s.isa = optarg; break;
        case 'u': s.suites = optarg; break;
        case 's': s.seed = parse_number(&s, optarg); break;
        case 'c': s.cases = parse_number(&s, optarg); break;
        case 'z': s.size = parse_number(&s, optarg); break;
        case 'v': s.verbose = true; break;
        default: exit_with_usage(&s);
        }
    }
    if (optind < argc || s.size > LARGEST_SIZE) exit_with_usage(&s);
    return s;
}

/* ---- Saying how to replay the case in hand, however it dies ---- */

static char replay[1024];
static struct sigaction earlier_actions[NSIG];

/* On return the fault recurs, and goes to whoever handled it before: a sanitizer, or the system. */
static void print_replay(int number) {
    sigaction(number, &earlier_actions[number], NULL);
    if (write(STDERR_FILENO, replay, strlen(replay)) < 0) _exit(1);
}

static void print_replay_on_death(void) {
    const int numbers[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE};
    const struct sigaction action = {.sa_handler = print_replay, .sa_flags = SA_ONSTACK};
    for (int i = 0; i < COUNT_OF(numbers); i++) sigaction(numbers[i], &action, &earlier_actions[numbers[i]]);
}

/* ---- Running ---- */

/* In every fourth case the system refuses threads: all, or every second or third. No result may change. */
static void refuse_some_threads(uint64_t number) {
    inject_fault(FAULT_THREAD, number % 4 == 3 ? (int64_t)(number / 12 % 2) : -1,
                 1 + (int64_t)(number / 4 % 3));
}

static void run_suite(const settings *s, rig_pointer r, const suite *it) {
    uint64_t cases = s->cases ? s->cases : it->usual;
    if (cases == 0 || cases > it->most) cases = it->most;
    char size[32] = "";
    if (s->size) snprintf(size, sizeof size, " --size %" PRIu64, s->size);
    for (uint64_t number = s->seed; number - s->seed < cases; number++) {
        snprintf(replay, sizeof replay,
                 "replay: %s --device %s%s%s%s --suite %s --seed %" PRIu64 " --cases 1\n", s->program,
                 s->devices, s->isa ? " --isa " : "", s->isa ? s->isa : "", size, it->name, number);
        if (s->verbose) fputs(replay, stderr);
        refuse_some_threads(number);
        it->check(r, number);
        check_rig(r);
    }
    printf("%s: %" PRIu64 " passed\n", it->name, cases);
    fflush(stdout);
}

static void run_named_suites(const settings *s, rig_pointer r) {
    for (const char *name = s->suites; *name;) {
        const size_t length = strcspn(name, ",");
        int i = 0;
        while (strlen(s->table[i].name) != length || strncmp(s->table[i].name, name, length) != 0)
            if (++i == s->table_size) exit_with_usage(s);
        run_suite(s, r, &s->table[i]);
        name += length + (name[length] == ',');
    }
}

static void run_suites(const settings *s, rig_pointer r) {
    print_replay_on_death();
    if (s->suites) run_named_suites(s, r);
    for (int i = 0; i < s->table_size && !s->suites; i++)
        if (s->table[i].usual) run_suite(s, r, &s->table[i]);
}

/* 0 if the back ends are here, and otherwise the exit code. An emulated card is always here. */
static int look_for_back_ends(const settings *s) {
    wm_context *ctx = test_context();
    wm_status status = wm_context_set_isa(ctx, s->isa);
    if (status == WM_OK) status = wm_context_set_devices(ctx, s->devices);
    if (status != WM_OK) fprintf(stderr, "%s\n", wm_context_error(ctx));
    wm_context_free(ctx);
#ifndef WM_EMULATOR
    if (status == WM_EDEVICE) return TEST_SKIPPED;
#endif
    return status == WM_OK ? 0 : 2;
}

#endif
