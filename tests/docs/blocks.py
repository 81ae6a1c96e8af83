"""The code blocks of a Markdown page. Comments right above a fence say how to run it.

<!-- not run: REASON -->
<!-- file: NAME -->       saved under that name, not run
<!-- given: SHELL -->     run first, in the same shell
<!-- types: LINE -->      a line of standard input
<!-- exits: CODE -->
<!-- until: TEXT -->      a server: it must print this, and is then stopped
"""

import re
import textwrap
from collections import defaultdict
from dataclasses import dataclass

_BLOCK = re.compile(
    r"(?P<marks>(?:^ *<!--.*-->\n)*)^(?P<fence> *`{3,})(?P<language>\w*)\n"
    r"(?P<code>(?:.*\n)*?)(?P=fence)$",
    re.M,
)
_MARK = re.compile(r"<!-- (not run|file|given|types|exits|until): (\S.*?) -->")
SHELLS = ("sh", "bash", "shell")


@dataclass
class Block:
    line: int
    language: str
    code: str
    marks: dict

    @property
    def runs(self):
        skipped = self.marks["not run"] or self.marks["file"]
        return self.language in (*SHELLS, "python") and not skipped


def blocks(text):
    for found in _BLOCK.finditer(text):
        line = text.count("\n", 0, found.start("fence")) + 1
        marks = defaultdict(list)
        for comment in found["marks"].splitlines():
            if not (mark := _MARK.fullmatch(comment.strip())):
                raise ValueError(f"line {line}: {comment.strip()} is not a known mark")
            marks[mark[1]].append(mark[2])
        yield Block(line, found["language"], textwrap.dedent(found["code"]), marks)
