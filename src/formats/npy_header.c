/* Parsing the header of a .npy file: as much of Python's syntax as its writers use. */
#include <string.h>

#include "formats/npy.h"
#include "formats/quote.h"
#include "runtime/error.h"

typedef struct parser {
    wm_context *ctx;
    const char *path;
    const char *next, *end;
    wm_npy_header *header;
} parser;

/* ---- Tokens ---- */

static void skip_spaces(parser *p) { p->next += strspn(p->next, " \t\r\n"); }

static bool take(parser *p, const char *token) {
    skip_spaces(p);
    if (strncmp(p->next, token, strlen(token)) != 0) return false;
    p->next += strlen(token);
    return true;
}

static wm_status expected(parser *p, const char *what) {
    skip_spaces(p);
    const char *end = p->end;
    while (end > p->next && (end[-1] == ' ' || end[-1] == '\n')) end--;
    return wm_fail(p->ctx, WM_EFORMAT, "%s: the .npy header is damaged: expected %s at %s", p->path, what,
                   p->next < end ? wm_quote(p->next, end - p->next).text : "its end");
}

typedef struct string {
    const char *text;
    size_t length;
} string;

static bool take_string(parser *p, string *out) {
    skip_spaces(p);
    const char *open = p->next + (*p->next == 'u'); /* Python 2's mark of Unicode */
    const char *close = *open == '\'' || *open == '"' ? strchr(open + 1, *open) : NULL;
    if (!close) return false;
    *out = (string){open + 1, (size_t)(close - open - 1)};
    p->next = close + 1;
    return true;
}

static bool equals(string s, const char *text) {
    return s.length == strlen(text) && memcmp(s.text, text, s.length) == 0;
}

static bool take_length(parser *p, int64_t *out) {
    skip_spaces(p);
    const char *at = p->next;
    for (*out = 0; *at >= '0' && *at <= '9'; at++)
        if (__builtin_mul_overflow(*out, 10, out) || __builtin_add_overflow(*out, *at - '0', out))
            return false;
    if (at == p->next) return false;
    p->next = at + (*at == 'L'); /* Python 2's mark of a long integer */
    return true;
}

/* ---- Types ---- */

/* The format allows whatever numpy.dtype takes. Those of its spellings whose size depends on the writer's
 * system, such as "l" and "int", are left unknown. */
static string spell_with_size(string code) {
    static const char *const spellings[][2] = {
        {"?", "b1"},    {"b", "i1"},      {"B", "u1"},      {"h", "i2"},    {"H", "u2"}, {"i", "i4"},
        {"I", "u4"},    {"q", "i8"},      {"Q", "u8"},      {"e", "f2"},    {"f", "f4"}, {"d", "f8"},
        {"half", "f2"}, {"single", "f4"}, {"double", "f8"}, {"float", "f8"}};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        if (equals(code, spellings[i][0])) return (string){spellings[i][1], 2};
    return code;
}

/* `code` is a letter and a size in bytes, as in "f4", or a name, as in "float32". */
static bool find_type(string code, wm_type *out) {
    for (int kind = WM_INT; kind <= WM_BOOL; kind++) {
        for (int bytes = 1; wm_npy_letter(kind) && bytes <= 8; bytes *= 2) {
            *out = (wm_type){(uint8_t)kind, (uint8_t)(8 * bytes), 1};
            const char *name = wm_type_name(*out);
            const char brief[] = {wm_npy_letter(kind), (char)('0' + bytes), '\0'};
            if (name && (equals(code, brief) || equals(code, name))) return true;
        }
    }
    return false;
}

static wm_status refuse_type(const parser *p, string descr, string code) {
    static const struct {
        const char *start, *what, *advice;
    } others[] = {
        {"O", "Python objects", "convert it to numbers with astype"},
        {"c", "complex numbers", "save its real and imaginary parts apart"},
        {"f12", "long doubles", "convert it with astype('float64')"},
        {"f16", "long doubles", "convert it with astype('float64')"},
        {"M8", "dates", "save its view('int64')"},
        {"m8", "time spans", "save its view('int64')"},
        {"S", "strings", "convert it to numbers with astype"},
        {"U", "strings", "convert it to numbers with astype"},
        {"V", "raw bytes", "if they are bfloat16, convert it with astype('float32')"},
    };
    const wm_quoted shown = wm_quote(descr.text, (int64_t)descr.length);
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (strncmp(code.text, others[i].start, strlen(others[i].start)) == 0)
            return wm_fail(p->ctx, WM_EFORMAT, "%s: the array holds %s (%s); %s", p->path, others[i].what,
                           shown.text, others[i].advice);
    return wm_fail(p->ctx, WM_EFORMAT, "%s: the array's type, %s, is unknown; one such as '<f4' is needed",
                   p->path, shown.text);
}

/* ---- Values ---- */

static wm_status parse_descr(parser *p) {
    if (take(p, "[") || take(p, "("))
        return wm_fail(p->ctx, WM_EFORMAT, "%s: the array is structured; save one field of it", p->path);
    string descr;
    if (!take_string(p, &descr)) return expected(p, "a type");
    const bool ordered = strchr("<>|=", descr.text[0]) != NULL;
    const string code = {descr.text + ordered, descr.length - ordered};
    if (!find_type(spell_with_size(code), &p->header->type)) return refuse_type(p, descr, code);
    p->header->big_endian = descr.text[0] == '>' && p->header->type.bits > 8;
    return WM_OK;
}

static wm_status parse_order(parser *p) {
    p->header->fortran_order = take(p, "True");
    return p->header->fortran_order || take(p, "False") ? WM_OK : expected(p, "True or False");
}

static wm_status parse_shape(parser *p) {
    wm_npy_header *h = p->header;
    if (!take(p, "(")) return expected(p, "a shape");
    for (h->axes = 0; !take(p, ")");) {
        int64_t length = 0;
        if (!take_length(p, &length)) return expected(p, "a length");
        if (h->axes == WM_MAX_AXES)
            return wm_fail(p->ctx, WM_ELIMIT, "%s: the array has more than %d axes", p->path, WM_MAX_AXES);
        h->shape[h->axes++] = length;
        if (!take(p, ",") && *p->next != ')') return expected(p, "',' or ')'");
    }
    return WM_OK;
}

/* ---- The dictionary ---- */

static const struct {
    const char *key;
    wm_status (*parse)(parser *p);
} fields[] = {{"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};
enum { FIELDS = sizeof fields / sizeof *fields };

static wm_status parse_field(parser *p, bool *seen) {
    string key;
    if (!take_string(p, &key)) return expected(p, "a key");
    if (!take(p, ":")) return expected(p, "':'");
    for (int i = 0; i < FIELDS; i++) {
        if (!equals(key, fields[i].key)) continue;
        seen[i] = true;
        return fields[i].parse(p);
    }
    return wm_fail(p->ctx, WM_EFORMAT, "%s: the .npy header has the unknown key %s", p->path,
                   wm_quote(key.text, (int64_t)key.length).text);
}

wm_status wm_npy_parse(wm_context *ctx, const char *path, const char *text, int64_t size,
                       wm_npy_header *out) {
    parser p = {ctx, path, text, text + size, out};
    bool seen[FIELDS] = {false};
    if (!take(&p, "{")) return expected(&p, "'{'");
    while (!take(&p, "}")) {
        const wm_status status = parse_field(&p, seen);
        if (status != WM_OK) return status;
        if (!take(&p, ",") && *p.next != '}') return expected(&p, "',' or '}'");
    }
    skip_spaces(&p);
    if (p.next != p.end) return expected(&p, "only spaces");
    for (int i = 0; i < FIELDS; i++)
        if (!seen[i]) return wm_fail(ctx, WM_EFORMAT, "%s: the .npy header lacks '%s'", path, fields[i].key);
    return WM_OK;
}
