#!/usr/bin/env bash
# check_pip.sh WHEEL|SOURCE_DISTRIBUTION|CHECKOUT [PIP_OPTION...]
#
# Installs the package into a new environment and into a plain directory, and uses both from elsewhere. A checkout
# is first packed as a source distribution, to show that this lacks nothing. This needs a package index.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
package=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python3 -m venv "$work/venv"
cd "$work"
cp -r "$here"/../../examples/{data,search.py,search.out} .
unset PYTHONPATH
export PATH=$work/venv/bin:$PATH PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1
if [[ -d $package ]]; then
    pip install --no-compile --target backend scikit-build-core
    export PYTHONPATH=$work/backend
    (cd "$package" && python -c 'import sys, scikit_build_core.build as b; b.build_sdist(sys.argv[1])' "$work")
    pip wheel --no-deps --no-build-isolation "${@:2}" ./*.tar.gz
    unset PYTHONPATH
else
    pip wheel --no-deps "${@:2}" "$package"
fi

# check PREFIX: the command and the package both work, on the one library there.
check() {
    local command=$1/bin/warpmatch
    [[ $(ldd "$command") == *"$1/bin/../libexec/warpmatch/"* ]]
    [[ $("$command" --version) == *"$(python -c 'import warpmatch; print(warpmatch.__version__)')"* ]]
    "$command" search data/{queries,database}.fasta --columns qseqid,sseqid,score,cigar | diff search.out -
    python search.py | diff search.out -
    diff --recursive "$here/../../share" "$1/share"
    [[ $(PATH=/nowhere "$command" plot --help) == "Usage: warpmatch plot "* ]]
    [[ $(PATH=/nowhere "$command" map --help) == "Usage: warpmatch map "* ]]
    # Only warpmatch-merge can say what a table's writer lacks here.
    [[ $(PATH=/nowhere "$command" merge "$here"/../promises/stored/shards/table.*.shard 2>&1) == *"join needs "* ]]
    python - "$1" <<'PYTHON'
import importlib.resources, pathlib, sys
import warpmatch as wm

prefix = sys.argv[1]
assert wm.argsort([3, 1, 2]).tolist() == [1, 2, 0]
assert f"{pathlib.Path(prefix).resolve()}/libexec/warpmatch/" in pathlib.Path("/proc/self/maps").read_text()
assert all((importlib.resources.files(wm) / name).is_file() for name in ("py.typed", "_native.pyi"))
PYTHON
}

pip install --no-compile warpmatch-*-cp311-abi3-*.whl
check "$work/venv"

pip install --no-deps --target directory warpmatch-*.whl
PYTHONPATH=$work/directory check "$work/directory"
echo "pip install gives a working warpmatch"
