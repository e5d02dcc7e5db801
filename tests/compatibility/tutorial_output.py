"""Compares what a release's tutorial prints with what its page shows."""

import re

# Plans and the wording of messages may change between releases.
PRINTS_WHAT_MAY_CHANGE = re.compile(r"\bexplain\(|\.what\(\)")


def difference(page: str, printed: str) -> str | None:
    """Names the first block of output that is not printed in its place, if there is one."""
    pattern, code = "", ""
    for language, block in re.findall(r"```(cpp|text)\n(.*?)```", page, re.DOTALL):
        if language == "cpp":
            code += block
            continue
        pattern += r"(?:.*\n)+" if PRINTS_WHAT_MAY_CHANGE.search(code) else re.escape(block)
        code = ""
        if not re.match(pattern, printed):
            return f"The page shows:\n{block}But the program prints:\n{printed}"
    if not re.fullmatch(pattern, printed):
        return f"The program prints more than the page shows:\n{printed}"
    return None
