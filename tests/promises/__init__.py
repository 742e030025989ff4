"""Guards two promises: what was written against a release keeps working, and what was stored keeps opening.

Each file in lists/ has facts about one interface, which the modules here read afresh from the sources and the
build. A fact may be added, but never changed or removed. See docs/compatibility.md.
"""
