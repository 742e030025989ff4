"""Writes the man page and the shell completions from what an executable prints as its help.

    python3 scripts/manual build/warpmatch share

The results are committed, since neither a cross build nor one without Python can run every command.
"""

import os
import sys
from pathlib import Path

import man
import shells
from reading import read_help

WRITERS = {
    "man/man1/warpmatch.1": man.page,
    "bash-completion/completions/warpmatch": shells.bash,
    "zsh/site-functions/_warpmatch": shells.zsh,
    "fish/vendor_completions.d/warpmatch.fish": shells.fish,
}

if len(sys.argv) != 3:
    sys.exit(__doc__)
# A build's Python commands run on the first python3 that they find.
os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
program = read_help(sys.argv[1])
for name, write in WRITERS.items():
    path = Path(sys.argv[2], name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in write(program)))
