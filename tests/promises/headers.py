"""Facts about the C interface. Declarations are read from the headers, and a compiled program measures them.

Debugging information would need a tool and a build of its own, and lacks the macros, which hold the defaults.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from . import facts
from .facts import ROOT

_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_FUNCTION = re.compile(r"WM_API (?:WM_MUST_CHECK )?(.*?)(\w+)(\(.*\))")
_HOOK = re.compile(r"typedef (.*?) ?\(\*(\w+)\)(\(.*\))")
_OPAQUE = re.compile(r"typedef struct (\w+) \1")
_ENUM = re.compile(r"(?:typedef )?enum (\w*) ?\{(.*)\} ?\1")
_STRUCT = re.compile(r"typedef struct (\w+) \{(.*)\} \1")
_FIELDS = re.compile(r"((?:const )?\w+) (.*)")
_DECLARATOR = re.compile(r"(.*?)(\w+)(\[\d+\])?")
_MAY_GROW = re.compile(r"later[\s*]+versions[\s*]+may[\s*]+add.*?typedef struct (\w+)", re.DOTALL)
_UNMEASURED = {"WM_API", "WM_MUST_CHECK", "WM_VERSION"}

_PROGRAM = """\
#include <stdio.h>
#include <warpmatch/warpmatch.h>

/* A long double holds every 64-bit integer. */
#define NUMBER(x) printf("%%.*Lg\\n", _Generic((x), double: 15, default: 20), (long double)(x))
#define BYTES(x) bytes((const unsigned char *)&(x), sizeof(x))

void bytes(const unsigned char *at, size_t size) {
    while (size > 0 && at[size - 1] == 0) size--;
    printf(size > 0 ? "bytes " : "zeros");
    for (size_t i = 0; i < size; i++) printf("%%02x", at[i]);
    printf("\\n");
}

int main(void) {
%s
}
"""


def _tidy(text):
    return " ".join(text.split()).replace("( ", "(")


def _fields(body):
    for declaration in body.split(";")[:-1]:
        base, declarators = _FIELDS.fullmatch(declaration.strip()).groups()
        for declarator in declarators.split(", "):
            pointers, name, length = _DECLARATOR.fullmatch(declarator).groups("")
            yield name, f"{base} {pointers}".strip() + length


def _struct(name, body, may_grow):
    """Fields are numbered, since one put into a hole moves no other, yet gets an old caller's litter."""
    fields = list(_fields(body))
    is_sized = fields[0] == ("size", "uint32_t")
    if is_sized:
        last = fields[-1][0]
        padding = f"sizeof({name}) - offsetof({name}, {last}) - sizeof (({name} *)0)->{last}"
        yield name, "grows at the end, after {} bytes of padding", f"NUMBER({padding})"
    elif may_grow:
        yield name, "grows at the end", None
    else:
        yield name, "{} bytes", f"NUMBER(sizeof({name}))"
    for number, (field, kind) in enumerate(fields):
        subject = f"{name}.{field}"
        yield subject, kind, None
        yield subject, f"field {number}, at byte {{}}", f"NUMBER(offsetof({name}, {field}))"
        if is_sized and number > 0:
            show = "NUMBER" if re.fullmatch(r"u?int\d+_t|double", kind) else "BYTES"
            yield subject, "default {}", f"{show}((({name}){name.upper()}).{field})"


def _declaration(text, growing):
    if found := _FUNCTION.fullmatch(text) or _HOOK.fullmatch(text):
        yield found[2], f"{found[1].strip()} {found[3]}", None
    elif found := _OPAQUE.fullmatch(text):
        yield found[1], "opaque", None
    elif found := _STRUCT.fullmatch(text):
        yield from _struct(found[1], found[2], found[1] in growing)
    elif found := _ENUM.fullmatch(text):
        for name in re.findall(r"(\w+) = ", found[2]):
            yield name, f"{found[1]} {{}}".strip(), f"NUMBER({name})"
        if found[2].count("=") != found[2].count(",") + 1:
            raise ValueError(f"write out each value of: {text}")
    else:
        raise ValueError(f"{__file__} cannot read: {text}")


def _macro(name, parameters, body):
    if parameters:
        yield name, f"{parameters} {body}", None
    elif body.startswith("{"):
        yield name, "initialiser", None
    elif name in _UNMEASURED:
        yield name, "defined", None
    else:
        yield name, "{}", f"NUMBER({name})"


def _probes(source):
    """Yields a subject, a fact, and if that has a blank, a C statement that prints what fills it."""
    growing = _MAY_GROW.findall(source)
    code = _COMMENT.sub("", source).replace("\\\n", "")
    code = re.sub(r"#ifdef __cplusplus.*?#endif", "", code, flags=re.DOTALL)
    for included in re.findall(r"^#include <(.*)>", code, re.MULTILINE):
        yield "includes", included, None
    for name, parameters, body in re.findall(r"^#define (WM_\w+)(\(.*?\))?(.*)", code, re.MULTILINE):
        yield from _macro(name, parameters, _tidy(body))
    code = re.sub(r"^#.*", "", code, flags=re.MULTILINE)
    for text in re.findall(r"((?:[^;{]|\{.*?\})+);", code, re.DOTALL):
        yield from _declaration(_tidy(text), growing)


def _printed_by(statements, include=ROOT / "include"):
    program = _PROGRAM % "".join(f"{statement};\n" for statement in statements)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "measure")
        line = [os.environ.get("CC", "cc"), "-std=c11", "-I", include, "-x", "c", "-", "-o", path]
        subprocess.run(line, input=program, text=True, check=True)
        return subprocess.check_output([path], text=True).splitlines()


def declared(include=ROOT / "include"):
    headers = sorted((include / "warpmatch").glob("*.h"))
    probes = [(header.name, *probe) for header in headers for probe in _probes(header.read_text())]
    printed = iter(_printed_by([statement for *_, statement in probes if statement], include))
    for header, subject, fact, statement in probes:
        yield f"{header} {subject}", fact.format(next(printed)) if statement else fact


def sizes():
    """Each size that a struct with a `size` has had. sizes.c tries them."""
    text = "".join(header.read_text() for header in sorted(ROOT.glob("include/warpmatch/*.h")))
    names = re.findall(r"typedef struct (\w+) \{\s*uint32_t size;", text)
    listed = facts.read("sizes")
    for name, size in zip(names, _printed_by([f"NUMBER(sizeof({name}))" for name in names]), strict=True):
        yield from ((name, old) for subject, old in listed if subject == name and int(old) < int(size))
        yield name, size


def exported(executable):
    """Of the shared library that was built with `executable`."""
    library = Path(executable).with_name("libwarpmatch.so")
    dynamic = subprocess.check_output(["readelf", "--dynamic", library], text=True)
    yield library.name, "soname " + re.search(r"\(SONAME\).*\[(.*)\]", dynamic)[1]
    symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    for name, kind in sorted((name, kind) for _, kind, name in map(str.split, symbols.splitlines())):
        yield name, "function" if kind == "T" else f"of kind {kind}"
