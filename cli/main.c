/* The warpmatch executable: finds the command and runs it. */
#include <stdlib.h>

#include "commands.h"
#include "external.h"
#include "files.h"
#include "help.h"
#include "signals.h"
#include "text.h"

static const command *const commands[] = {&search_command, &align_command, &index_command, &dtw_command,
                                          &scan_command,   &sort_command,  &merge_command, &devices_command,
                                          &map_command,    &join_command,  &plot_command,  NULL};

static exit_code run_command(const char *name, const char *const *arguments) {
    suggestion s = {.typed = whole_word(name + strspn(name, "-"))};
    for (const command *const *c = commands; *c; c++) {
        if (strcmp(name, (*c)->name) == 0) return (*c)->run(arguments);
        suggestion_offer(&s, whole_word((*c)->name));
    }
    suggestion_offer(&s, whole_word("help"));
    suggestion_offer(&s, whole_word("version"));
    if (s.best.length > 0)
        return fail(EXIT_USAGE, "unknown command '%s'; did you mean %.*s?", name, WORD_ARGUMENTS(s.best));
    return fail(EXIT_USAGE, "%s '%s'; see 'warpmatch --help'",
                name[0] == '-' ? "a command must come before" : "unknown command", name);
}

static bool means_help(const char *name) { return strcmp(name, "help") == 0 || is_help_flag(name); }

static bool means_version(const char *name) {
    return strcmp(name, "version") == 0 || strcmp(name, "--version") == 0;
}

static exit_code run(const char *name, const char *const *arguments) {
    if (means_version(name)) return print_version();
    if (!means_help(name)) return run_command(name, arguments);
    const char *topic = arguments[0];
    if (!topic || means_help(topic) || means_version(topic)) return print_overview(commands);
    return run_command(topic, (const char *const[]){"--help", NULL});
}

int main(int argc, char **argv) {
    reserve_standard_streams();
    signals_prepare();
    /* A queue for each of a card's workers. CUDA's default of eight takes 60 ms longer to start and stop. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "4", 0);
    if (argc < 2) return (int)fail(EXIT_USAGE, "no command was given; see 'warpmatch --help'");
    return (int)run(argv[1], (const char *const *)argv + 2);
}
