/* A tree's file of version 1, which every later release must open. It was made by following docs/formats.md,
 * and not by the library. Row 0 is a triangle and a point, row 1 is null, and row 2 is a line. */
#ifndef WM_TESTS_PROMISES_STORED_TREE_H
#define WM_TESTS_PROMISES_STORED_TREE_H

#define INT32(byte) byte "\0\0\0"
#define INT64(byte) byte "\0\0\0\0\0\0\0"
#define REAL(high_bytes) "\0\0\0\0\0\0" high_bytes
#define R0 REAL("\0\0")
#define R1 REAL("\xf0\x3f")
#define R2 REAL("\0\x40")
#define R3 REAL("\x08\x40")
#define R4 REAL("\x10\x40")
#define R8 REAL("\x20\x40")
#define MINUS_1 REAL("\xf0\xbf")

/* clang-format off */
#define TREE_VERSION_1                                                                                       \
    "\x89WMT\r\n\x1a\n" INT32("\1") "\7\0" "\1\0"                   /* version, kind, has ids */             \
    INT64("\3") INT64("\2")                                         /* rows, entries */                      \
    INT64("\4") INT64("\4") INT64("\7")                             /* members, paths, vertices */           \
    INT32("\0") "\xfe\x08\x6c\x05"                                  /* zero, the header's checksum */        \
    R0 MINUS_1  R0 R3  R4 R1  R2 R4                                 /* xmin, ymin, xmax, ymax */             \
    R0 R0  R2 R0  R0 R2  R4 R1  R8 R8  MINUS_1 R3  R1 R4            /* vertices */                           \
    INT64("\7") INT64("\10") "\xf7\xff\xff\xff\xff\xff\xff\xff"     /* ids */                                \
    INT32("\0") INT32("\2")                                         /* the entries' rows */                  \
    INT32("\0") INT32("\2") INT32("\3") INT32("\4")                 /* each row's members */                 \
    INT32("\0") INT32("\1") INT32("\2") INT32("\3") INT32("\4")     /* each member's paths */                \
    INT32("\0") INT32("\3") INT32("\4") INT32("\5") INT32("\7")     /* each path's vertices */               \
    "\2\0\0\1"                                                      /* dimensions */                         \
    "\xdf\x25\x2e\xf6"                                              /* the body's checksum */
/* clang-format on */

#endif
