#include "message.h"

#include <stdio.h>

#include "text.h"

enum { LONGEST_MESSAGE = 8192 }; /* room for a path of the greatest length, and more */

void say(const char *label, const char *format, va_list arguments) {
    char line[LONGEST_MESSAGE] = "";
    (void)vsnprintf(line, sizeof line, format, arguments);
    char shown[LONGEST_MESSAGE * sizeof(stand_in)], *end = shown;
    for (const char *rest = line; *rest;) {
        const size_t plain = plain_length(rest);
        end = mempcpy(end, rest, plain);
        rest += plain;
        if (*rest) end = stpcpy(end, stand_in_for(*rest++).text);
    }
    (void)fprintf(stderr, "warpmatch: %s%.*s\n", label, (int)(end - shown), shown);
}

exit_code fail(exit_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say("error: ", format, arguments);
    va_end(arguments);
    return code;
}
