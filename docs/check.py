"""Runs every `console` example of the manual, and compares the pages with what the program prints today.

Usage: python docs/check.py PATH_TO_BLOCKSHIFT [--write]

With --write it rewrites the outputs, the figures, the options and the glossary instead.
"""

from __future__ import annotations

import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).resolve().parent
MARK = "<!-- docs/check.py writes all that follows. -->\n"
# A command, with any lines that continue it, and then its output.
EXAMPLE = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
ALARM = 3


def run(command: str, folder: Path) -> str:
    done = subprocess.run(
        command, shell=True, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if done.returncode not in (0, ALARM):
        sys.exit(f"{command} failed:\n{done.stdout}")
    return done.stdout


def with_outputs(text: str, folder: Path) -> str:
    """A line `…` in an output stands for any lines."""

    def example(found: re.Match[str]) -> str:
        command, shown = found.groups()
        output = run(command, folder)
        pattern = "".join(
            "(?:.*\n)*" if line == "…\n" else re.escape(line) for line in shown.splitlines(True)
        )
        return f"$ {command}\n{shown if re.fullmatch(pattern, output) else output}"

    return re.sub(r"(?s)(?<=```console\n).*?(?=```)", lambda block: EXAMPLE.sub(example, block[0]), text)


def options(folder: Path) -> str:
    """Each option once, under its heading in the help, with the commands that have it."""
    names = re.findall(r"^  (\w+)  ", run("blockshift --help", folder), re.MULTILINE)
    users: dict[tuple[str, str], list[str]] = {}
    for command in [name for name in names if name not in ("help", "completions")]:
        parts = re.split(r"^(\w.*):\n", run(f"blockshift {command} --help", folder), flags=re.MULTILINE)
        for heading, entries in zip(parts[1::2], parts[2::2], strict=True):
            for flag, words in re.findall(r"^ {2,6}(-.*)\n((?: {10}.*\n|\n)+)", entries, re.MULTILINE):
                if "--help" not in flag:
                    users.setdefault((heading, f"- `{flag}`: {meaning(words)}\n"), []).append(command)
    sections: dict[str, dict[str, str]] = {}
    for (heading, line), commands in users.items():
        lists, whose = sections.setdefault(heading, {}), ", ".join(f"`{name}`" for name in commands)
        lists[whose] = lists.get(whose, "") + line
    return "".join(
        f"\n## {heading}\n" + "".join(f"\nFor {whose}:\n\n{lines}" for whose, lines in lists.items())
        for heading, lists in sections.items()
    )


def meaning(help_text: str) -> str:
    """An option's paragraphs and possible values as one line."""
    text = re.sub(r"- ([\w-]+): +(.*)", r"`\1`: \2.", help_text).replace("Possible values:", "")
    paragraphs = [" ".join(part.split()).rstrip(".") for part in text.split("\n\n") if part.strip()]
    return ". ".join(paragraphs).replace(". [", " [")


def glossary() -> str:
    """The report's terms, without the meanings that hold on one command's page alone."""
    lines = (DOCS.parent / "crates/report/assets/terms.txt").read_text().splitlines()
    terms = sorted((line.split(": ", 1) for line in lines), key=lambda entry: entry[0].lower())
    return "\n" + "".join(f"- **{term}.** {meaning}\n" for term, meaning in terms if "(" not in term)


def current(page: Path, folder: Path) -> str:
    (folder / "fixtures").symlink_to(DOCS.parent / "fixtures")
    text = with_outputs(page.read_text(), folder)
    if MARK in text:
        text = text.split(MARK)[0] + MARK + (options(folder) if page.stem == "options" else glossary())
    return text


def main(program: Path, write: bool) -> None:
    os.environ["PATH"] = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
    stale: list[str] = []
    for page in [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]:
        with tempfile.TemporaryDirectory() as scratch:
            old, new = page.read_text(), current(page, Path(scratch))
            # `figures/examples/X` is the file X that the page's examples wrote.
            for name in re.findall(r"figures/examples/(\S+\.svg)", new):
                drawn, kept = Path(scratch, name), DOCS / "figures/examples" / name
                if not drawn.exists():
                    sys.exit(f"no example of {page.name} draws {name}")
                if write:
                    kept.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(drawn, kept)
        if write:
            page.write_text(new)
        else:
            stale += difflib.unified_diff(old.splitlines(True), new.splitlines(True), page.name, "today")
    if stale:
        sys.exit(
            "".join(stale) + "The manual is out of date. Run this with --write, and read the pages again."
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), "--write" in sys.argv[2:])
