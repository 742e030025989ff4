"""The interfaces are as the lists say, and the lists would show it if they were not."""

import re
import shutil
from typing import Literal

import pytest

from . import facts, headers, signatures
from .sources import SOURCES, search_path

NEEDS = {
    "python": ["warpmatch._native"],
    "python_nanopore": ["warpmatch._native"],
    "python_distributed": ["warpmatch._native", "distributed"],
    "python_torch": ["warpmatch._native"],
    "commands": ["warpmatch._native"],
}


@pytest.mark.parametrize("name", SOURCES)
def test_the_list_holds(name, executable, monkeypatch):
    for module in NEEDS.get(name, []):
        pytest.importorskip(module)
    monkeypatch.setenv("PATH", search_path())
    listed, found = facts.read(name), list(SOURCES[name](executable))
    if broken := facts.without(listed, found):
        pytest.fail(f"A promise is broken. These no longer hold:\n{facts.text_of(broken)}", pytrace=False)
    if added := facts.without(found, listed):
        pytest.fail(
            f"These are new. To promise them, run `make promises`:\n{facts.text_of(added)}", pytrace=False
        )


def test_no_struct_with_a_size_ends_in_padding():
    """A later field would lie there, and get an old caller's litter."""
    endings = {fact for _, fact in facts.read("headers") if "padding" in fact}
    assert endings == {"grows at the end, after 0 bytes of padding"}


def test_old_sizes_are_tried_on_every_call_that_takes_them():
    sized = "|".join(name for name, _ in facts.read("sizes"))
    calls = {name.split()[1] for name, fact in facts.read("headers") if re.search(f"const ({sized}) ", fact)}
    tried = re.findall(r"\bwm_\w+", (facts.ROOT / "tests/promises/sizes.c").read_text())
    assert calls > {"wm_sort", "wm_join"}
    assert calls.difference(tried) == set()


def test_breaks_in_the_headers_are_seen_and_additions_are_none(tmp_path):
    breaks = {
        "spatial.h wm_rtree_info.has_ids": ("int32_t has_ids;", "uint32_t has_ids;"),
        "align.h wm_hits.cigar_runs": ("const uint32_t *cigar;", "const uint32_t *cigar, *more;"),
        "align.h wm_search_options.top": ("WM_STRANDS_AUTO, 25,", "WM_STRANDS_AUTO, 26,"),
        "array.h wm_array_copy": ("*from, const wm_array *to", "*to, const wm_array *from"),
        "align.h wm_strings": ("} wm_strings;", "int64_t more; } wm_strings;"),
        "dtw.h WM_MAX_MAGNITUDE": ("1e140", "1e139"),
        "sort.h WM_DESCENDING": ("WM_DESCENDING = 1", "WM_DESCENDING = 2"),
        "wkb.h wm_wkb_free": ("WM_API void wm_wkb_free(wm_shapes *shapes);", ""),
    }
    additions = {
        "dtw.h wm_dtw_options.more": ("} wm_dtw_options;", "int64_t more; } wm_dtw_options;"),
        "dtw.h wm_paths.more": ("} wm_paths;", "int64_t more; } wm_paths;"),
        "dtw.h WM_MORE": ("WM_ABSOLUTE = 1", "WM_ABSOLUTE = 1, WM_MORE = 2"),
    }
    include = shutil.copytree(facts.ROOT / "include", tmp_path / "include")
    for subject, (old, new) in (breaks | additions).items():
        header = include / "warpmatch" / subject.split()[0]
        header.write_text(header.read_text().replace(old, new))
    listed, found = facts.read("headers"), list(headers.declared(include))
    assert {subject for subject, _ in facts.without(listed, found)} == set(breaks)
    assert {subject for subject, _ in facts.without(found, listed)} > set(additions)


def test_breaks_of_a_signature_are_seen_and_additions_are_none():
    def first(a, b=1, *, c: Literal["x", "y"] = "x"): ...
    def wider(a, b=1, c: Literal["x", "y", "z"] = "x", *, d=None): ...
    def renamed(x, b=1, *, c: Literal["x", "y"] = "x"): ...
    def moved(a, *, b=1, c: Literal["x", "y"] = "x"): ...
    def other_default(a, b=2, *, c: Literal["x", "y"] = "x"): ...
    def fewer_words(a, b=1, *, c: Literal["x"] = "x"): ...
    def needier(a, b=1, *, c: Literal["x", "y"] = "x", d): ...

    def breaks(later):
        return facts.without(signatures.of_function("f", first), signatures.of_function("f", later))

    assert not breaks(wider)
    assert all(map(breaks, [renamed, moved, other_default, fewer_words, needier]))
