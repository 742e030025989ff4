"""Adds what is new to the lists. It leaves alone a list with a fact that no longer holds.

PYTHONPATH=tests:build/python python3 -m promises build/warpmatch [--break]

--break rewrites that too, which is only for an interface that has not been released.
"""

import os
import sys

from . import facts
from .sources import SOURCES, search_path

if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--break"]):
    sys.exit(__doc__)
os.environ["PATH"] = search_path()
refusals = []
for name, source in SOURCES.items():
    found = list(source(sys.argv[1]))
    if not sys.argv[2:] and (broken := facts.without(facts.read(name), found)):
        refusals.append(f"In the list '{name}', these no longer hold:\n{facts.text_of(broken)}")
    else:
        facts.write(name, found)
sys.exit("\n".join(refusals) or 0)
