#!/usr/bin/env bash
# test.sh BUILD_DIRECTORY PYTHON
#
# Runs ctest and pytest, the second even if the first fails, and ends with the summaries of both.
set -uo pipefail

build=$(realpath "$1")
status=0
unset PYTHONDONTWRITEBYTECODE # .venv is installed without bytecode, and many processes import from it

ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error |
    tee "$build/ctest.log" || status=1

# A sanitized build has no extension module, nor has one without Python's headers.
options=()
[[ -e $build/python/warpmatch/_native.abi3.so ]] || options=(--ignore tests/python)

# Sanitizers make these whole searches on emulated cards take over a minute. The judges would only agree again.
more=()
grep -q '^WM_SANITIZE:STRING=OFF' "$build/CMakeCache.txt" || more+=(-k 'not test_emulated_gpus and not test_judges')
! "$2" -c 'import xdist' 2>/dev/null || more+=(--numprocesses "$(nproc)" --dist loadgroup)

export WARPMATCH=$build/warpmatch WARPMATCH_EMULATED=$build/warpmatch_emulated
PYTHONPATH=$build/python WARPMATCH_EMULATED_PYTHON=$build/tests/python "$2" -m pytest "${options[@]}" "${more[@]}" |
    tee "$build/pytest.log" || status=1

echo
sed -n '/tests passed/p; /^The following tests/,$p' "$build/ctest.log"
tail -n 1 "$build/pytest.log"
((${#options[@]} == 0)) || echo "The Python package was not built, so tests/python did not run"
exit $status
