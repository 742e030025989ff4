#!/usr/bin/env bash
# dist.sh BUILD_DIRECTORY OUTPUT_DIRECTORY
#
# Makes a source distribution of the checkout, and from that a manylinux_2_28 wheel for x86-64 and every card from
# sm_75. Both are installed and tried before they go to OUTPUT_DIRECTORY. The compilers come from conda-forge.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
build=$(realpath -m "$1")
output=$(realpath -m "$2")
tools=$build/tools
triplet=x86_64-conda-linux-gnu
platform=manylinux_2_28_x86_64

# Code from CUDA 12 runs on drivers from 525, and code from CUDA 13 only on those from 580.
packages=(sysroot_linux-64=2.28 gcc_impl_linux-64=13 gxx_impl_linux-64=13 cuda-nvcc-impl=12.9 cuda-cudart-static
    cuda-cccl zlib zstd-static python=3.11 pip cmake ninja patchelf ccache)

# The packages whose code ends up in the library. gcc's runtime does too, and its licence asks for no notice.
bundled=(cccl cuda-cudart-static zlib zstd-static)

fail() { echo "dist.sh: $*" >&2 && exit 1; }

install_tools() {
    [[ ! -e $tools/packages || $(<"$tools/packages") != "${packages[*]}" ]] || return 0
    command -v micromamba >/dev/null || fail "this needs micromamba, to install the compilers"
    rm -rf "$tools"
    micromamba create --quiet --yes --prefix "$tools" --override-channels --channel conda-forge "${packages[@]}"
    "$tools/bin/python" -m pip install --quiet --root-user-action ignore auditwheel build scikit-build-core

    # This gcc would make whatever it links look for libraries in the tools' directory.
    sed -i 's/%{!static:-rpath [^}]*}//' "$tools"/lib/gcc/*/*/specs

    # CUB needs a newer libstdc++ than old systems have. The linker is to find only the static one.
    mkdir "$tools/static" "$tools/notices"
    ln -s "$("$tools/bin/$triplet-g++" -print-file-name=libstdc++.a)" "$tools/static"

    for package in "${bundled[@]}"; do
        unpacked=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$tools/conda-meta/$package"-[0-9]*.json)
        cp -r "$unpacked/info/licenses" "$tools/notices/${package%-static}"
    done
    echo "${packages[*]}" >"$tools/packages"
}

# The paths are the same in each run, so ccache spares the kernels that did not change.
build_wheel() (
    rm -rf "$build/source" "$build/objects"
    mkdir "$build/source"
    tar --extract --file "$build"/new/*.tar.gz --strip-components 1 --directory "$build/source"
    unset CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH # they would let this machine's libraries in
    export PATH=$tools/bin:$PATH CCACHE_DIR=$build/ccache
    export CC=$triplet-gcc CUDAHOSTCXX=$triplet-g++ CUDACXX=$tools/bin/nvcc LDFLAGS=-L$tools/static
    python -m build --wheel --no-isolation --outdir "$build/plain" "$build/source" -Cbuild-dir="$build/objects" \
        -Ccmake.define.{WM_CUDA=ON,WM_ALL_CARDS=ON,WM_NOTICES="$tools/notices"} \
        -Ccmake.define.{ZLIB_LIBRARY="$tools/lib/libz.a",zstd_LIBRARY="$tools/lib/libzstd.a"} \
        -Ccmake.define.{ZLIB,zstd}_INCLUDE_DIR="$tools/include" -Ccmake.define.CMAKE_{C,CUDA}_COMPILER_LAUNCHER=ccache

    # There is nothing to repair. This gives the wheel its tag, or fails if the wheel needs a later system.
    auditwheel repair --plat $platform --only-plat --wheel-dir "$build/new" "$build"/plain/*.whl
)

[[ $(uname -sm) == "Linux x86_64" ]] || fail "the wheel is built on Linux for x86-64"
install_tools
rm -rf "$build/new" "$build/plain"
"$tools/bin/python" -m build --sdist --no-isolation --outdir "$build/new" "$root"
build_wheel

check=$build/source/tests/install/check_pip.sh
"$check" "$build"/new/*.whl
"$check" "$build"/new/*.tar.gz --config-settings=cmake.{build-type=Debug,define.WM_CUDA=OFF}

mkdir -p "$output"
mv --verbose "$build"/new/* "$output"
