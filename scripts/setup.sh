#!/usr/bin/env bash
# Installs what is missing for some of: build, test, venv, lint, sanitize, shells, ninja, aarch64.
#
# Tools are looked for by use, so those from elsewhere than apt count. Without apt, or without the right to
# use it, this prints the line to run and fails.
set -euo pipefail

missing=()

# need PACKAGE COMMAND...: notes PACKAGE as missing unless COMMAND succeeds.
need() { "${@:2}" &>/dev/null || missing+=("$1"); }

# links COMPILER LANGUAGE HEADER OPTION...
links() { echo "#include <$3>
int main(void) { return 0; }" | "$1" -x "$2" - -o /dev/null "${@:4}"; }

survey() {
    case $1 in
    build)
        need cmake cmake --version
        need gcc "${CC:-cc}" --version
        need libc6-dev links "${CC:-cc}" c stdio.h
        need g++ links "${CXX:-c++}" c++ cstdio
        need zlib1g-dev links "${CC:-cc}" c zlib.h -lz
        need libzstd-dev links "${CC:-cc}" c zstd.h -lzstd
        ;;
    test)
        need pkg-config pkg-config --version
        need libsimde-dev test -e /usr/include/simde/x86/avx512.h
        ;;
    venv)
        need python3-venv python3 -c 'import ensurepip, venv'
        need python3-dev python3 -c 'import sysconfig; open(sysconfig.get_path("include") + "/Python.h")'
        need samtools samtools --version # the judge of SAM in the tests that run from there
        ;;
    lint)
        need git git --version
        need clang clang --version
        need clang-format-14 clang-format-14 --version
        need clang-tidy-14 clang-tidy-14 --version
        need shellcheck shellcheck --version
        ;;
    sanitize)
        need clang clang --version
        need libclang-rt-dev links clang c stdio.h -fsanitize=address,undefined
        ;;
    shells)
        need fish fish --version
        need groff-base groff --version
        need zsh zsh --version
        ;;
    ninja) need ninja-build ninja --version ;;
    aarch64)
        need g++-aarch64-linux-gnu links aarch64-linux-gnu-g++ c++ cstdio
        need qemu-user qemu-aarch64 --version
        ;;
    *) echo "setup.sh: unknown group: $1" >&2 && exit 2 ;;
    esac
}

for group in $(printf '%s\n' "$@" | sort -u); do survey "$group"; done
((${#missing[@]})) || exit 0

if ! command -v apt-get >/dev/null; then
    echo "Install this system's equivalents of these Debian packages, then try again: ${missing[*]}" >&2
    exit 1
fi

as_root=()
if ((EUID != 0)); then
    if ! sudo -n true &>/dev/null; then
        echo "Some packages are missing. Run this line, then try again:" >&2
        echo "    sudo apt-get update && sudo apt-get install ${missing[*]}" >&2
        exit 1
    fi
    as_root=(sudo -n)
fi

echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get -qq update || true # one unreachable source need not matter; the next line tells
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}"
