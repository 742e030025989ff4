"""Showing text from outside, which may hold any characters, by the rule that the executable follows."""

import re

# Controls, line and paragraph separators, marks that turn a line round, and bytes that were not UTF-8.
_NOT_PLAIN = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def _stand_in(found: re.Match[str]) -> str:
    if found[0] in "\t\n\v\f\r":
        return " "
    was_a_byte = "\udc80" <= found[0] <= "\udcff"
    encoded = found[0].encode(errors="surrogateescape" if was_a_byte else "surrogatepass")
    return "".join(f"\\x{byte:02x}" for byte in encoded)


def plain(text: str) -> str:
    """Tabs and line breaks become spaces. Anything else that is not plain is spelled as its bytes."""
    return _NOT_PLAIN.sub(_stand_in, text)
