"""Drives the user's gcc or clang."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ...model import NirReplayError
from ..c.chunks import declaration_spans

MAX_COMPILE_SECONDS = 300


class CompileError(Exception):
    """The compiler refused the code; the text is its first error."""


class Compiler:
    def __init__(self, command: str | None) -> None:
        named = command or os.environ.get("CC") or next(filter(shutil.which, ("gcc", "clang", "cc")), "")
        self._command = shlex.split(named)
        if not self._command or not shutil.which(self._command[0]):
            raise NirReplayError(f"no C compiler {named or 'was found'}; install gcc or clang, or name one with --cc")
        self._command[0] = os.path.abspath(shutil.which(self._command[0]) or "")
        try:
            self.name = self._run(["--version"]).decode(errors="replace").partition("\n")[0]
            self._machine = self._run(["-dumpmachine"]).decode(errors="replace").strip()
        except CompileError as error:
            raise NirReplayError(f"{named} does not behave like gcc or clang: {error}") from None

    def flags_for(self, target: str) -> list[str] | None:
        """None if it cannot compile for this target."""
        processor, system = target.partition("-")[0], target.split("-")[-2:]
        if self._machine.split("-")[-2:] == system:
            if self._machine.startswith(processor + "-"):
                return []
            if self._machine.startswith("x86_64-") and re.fullmatch("i[3-6]86", processor):
                return ["-m32"]
        return ["-target", target] if "clang" in self.name else None

    def has_libc(self, flags: Sequence[str]) -> bool:
        if "-target" in flags:
            return False
        try:
            self._run([*flags, "-E", "-x", "c", "-"], b"#include <stdio.h>\n#include <errno.h>\n")
        except CompileError:
            return False
        return True

    def compile(self, source: str, flags: Sequence[str], folder: Path) -> bytes:
        """The object file. Function bodies are dropped after the compiler's own preprocessor has run.

        They need all of a build's generated code, and no layout depends on them.
        """
        common = [*flags, "-std=gnu11", "-w"]
        text = self._run([*common, "-E", "-P", "-x", "c", "-"], source.encode(), folder).decode(errors="replace")
        spans = declaration_spans(text)
        # What stands before a function may hold a pragma, so only its body goes.
        declarations = "".join(text[start:head_end] + ";" for start, head_end, _ in spans)
        self._run([*common, "-c", "-x", "cpp-output", "-o", "probe.o", "-"], declarations.encode(), folder)
        return (folder / "probe.o").read_bytes()

    def _run(self, arguments: Sequence[str], given: bytes = b"", folder: Path | None = None) -> bytes:
        try:
            done = subprocess.run(
                [*self._command, *arguments], input=given, capture_output=True, cwd=folder, timeout=MAX_COMPILE_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise NirReplayError(f"the compiler took over {MAX_COMPILE_SECONDS} s") from None
        if done.returncode:
            lines = done.stderr.decode(errors="replace").splitlines() or ["it failed without a word"]
            raise CompileError(next((line for line in lines if "error" in line), lines[0]))
        return done.stdout
