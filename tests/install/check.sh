#!/usr/bin/env bash
# check.sh BUILD_DIRECTORY
#
# Installs a build, moves the result, and uses it as a user would: the executable, and examples/search.c through
# CMake and through pkg-config, shared and static. The lines for the shared library are the manual's.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
examples=$here/../../examples
manual=$here/../../docs/library.md
cc=${CC:-cc}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$examples"/{data,search.c,search.out} .

fail() { echo "check.sh: $*" >&2 && exit 1; }

# from_the_manual LANGUAGE: its blocks of code in that language.
from_the_manual() { awk -v opening="\`\`\`$1" '/^```/ { inside = $0 == opening; next } inside' "$manual"; }

# check_example PROGRAM shared|static
check_example() {
    "$1" | diff search.out - || fail "$1 gave other hits"
    local linkage=static
    if [[ $(readelf --dynamic "$1") == *libwarpmatch.so* ]]; then linkage=shared; fi
    [[ $linkage == "$2" ]] || fail "$1 is linked with the $linkage library"
}

cmake --install "$build" --prefix "$work/first" >/dev/null
mv first moved
prefix=$work/moved
library=$(find "$prefix" -name libwarpmatch.so)
libdir=$(dirname "$library")

echo "the executable"
"$prefix/bin/warpmatch" search data/{queries,database}.fasta --columns qseqid,sseqid,score,cigar | diff search.out -
[[ $(ldd "$prefix/bin/warpmatch") == *"$prefix/"* ]] || fail "the executable uses another copy of the library"

echo "the man page and the completions"
diff --recursive --exclude doc "$here/../../share" "$prefix/share"

echo "the shared library exports the public functions, and needs no CUDA library"
declared=$("$cc" -E -I "$prefix/include" "$prefix/include/warpmatch/warpmatch.h" | tr '\n;' ' \n' |
    sed -n 's/.*visibility("default").*\b\(wm_[a-z0-9_]*\)(.*/\1/p' | sort)
diff <(echo "$declared") <(nm --dynamic --defined-only --format=just-symbols "$library" | sort)
if readelf --dynamic "$library" | grep 'NEEDED.*libcud'; then fail "the library needs CUDA's"; fi

echo "the static library defines only wm_ names"
if nm --extern-only --defined-only "$libdir/libwarpmatch.a" | grep ' [BDRT] ' | grep -v ' wm_\| _Z'; then
    fail "these names could clash with a program's"
fi

echo "each header stands alone, in C and C++"
for header in "$prefix"/include/warpmatch/*.h; do
    "$cc" -x c -std=c99 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I "$prefix/include" "$header"
    "$cc" -x c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I "$prefix/include" "$header"
done

echo "C++ can link every function"
mapfile -t functions <<<"$declared"
printf '#include <warpmatch/warpmatch.h>\nvoid *all[] = {%s};\nint main() {}\n' \
    "$(printf '(void *)%s,' "${functions[@]}")" | "$cc" -x c++ - -x none "$library" -I "$prefix/include" -o /dev/null

echo "find_package"
from_the_manual cmake >manual.cmake
cmake -S "$here/consumer" -B consumer -DCMAKE_PREFIX_PATH="$prefix" -DFROM_THE_MANUAL="$work/manual.cmake" >/dev/null
cmake --build consumer >/dev/null
check_example consumer/app shared
check_example consumer/static static

echo "pkg-config"
export PKG_CONFIG_PATH=$libdir/pkgconfig
from_the_manual sh | sh -e
LD_LIBRARY_PATH=$libdir check_example ./a.out shared
read -ra flags < <(pkg-config --cflags --libs --static warpmatch)
"$cc" search.c -o static "${flags[@]/-lwarpmatch/-l:libwarpmatch.a}"
check_example ./static static
