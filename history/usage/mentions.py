"""Scans a user's files, with their directives, and settles which mentions are certain and which are their own."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from ...model.usage import Mention, Usage, UserFile
from ..c.chunks import names_in, split_directives
from ..c.header import include_guard
from .inputs import is_header
from .scanner import Scanner
from .scopes import Declared, Frame
from .tokens import code_of, tokenize

_DIRECTIVE = re.compile(r"\s*#\s*(\w*)(.*)", re.DOTALL)
_DEFINITION = re.compile(r"\s*(\w+)(?:\(([^)]*)\))?")


class _File:
    def __init__(self, file: UserFile, declared: Declared) -> None:
        self.path = file.path
        self.declared = declared
        self.definitions = Counter[str]()
        """How often each macro is defined; one under a condition counts twice."""
        self.bodies: dict[str, list[Mention]] = {}
        self._conditions: list[list[Frame] | None] = []
        """What was open at each `#if`; None for the include guard."""
        code = code_of(file.text)
        self._guard = include_guard(split_directives(code)) if is_header(file.title or file.path) else ""
        self._tested: list[Mention] = []
        scanner = Scanner(file.path, tokenize(code), declared, self._directive, "file" if file.is_whole else "fragment")
        self.code = scanner.scan() + self._tested

    def _directive(self, scanner: Scanner, text: str, line: int) -> bool:
        found = _DIRECTIVE.match(text)
        assert found
        keyword, argument = found[1], found[2]
        if keyword.startswith(("if", "elif")):
            names = sorted(names_in(argument) - {"defined"})
            self._tested += (Mention(name, self.path, line, is_certain=False) for name in names)
        if keyword.startswith("if"):
            is_guard = not self._conditions and self._guard in names_in(argument)
            self._conditions.append(None if is_guard else scanner.nesting())
        elif keyword.startswith("el") and self._conditions:
            frames = self._conditions[-1] = self._conditions[-1] or scanner.nesting()
            scanner.reopen(frames)
        elif keyword == "endif" and self._conditions:
            self._conditions.pop()
        elif keyword == "define" and (definition := _DEFINITION.match(argument)):
            self._define(definition, line)
        return self._is_unconditional()

    def _is_unconditional(self) -> bool:
        return not self._conditions or self._conditions == [None]

    def _define(self, definition: re.Match[str], line: int) -> None:
        name, body, declared = definition[1], definition.string[definition.end() :], self.declared
        self.definitions[name] += 1 if self._is_unconditional() else 2
        declared.names.add(name)
        declared.public.add(name)
        parameters = names_in(definition[2] or "") | {"__VA_ARGS__"}
        tokens = tokenize(body, line + definition[0].count("\f"), has_directives=False)
        # Whatever the body declares is the user's, but its types and variables are in no scope here.
        inner = Declared(declared.names, suspected=declared.suspected, members=declared.members)
        inner.spreading = (declared.spreading & set(tokens.texts)) | parameters
        mentions = Scanner(self.path, tokens, inner, outermost="block").scan()
        for mention in mentions:
            if mention.owner and (mention.owner[0] in declared.names or not parameters.isdisjoint(mention.owner)):
                mention.owner = ()
        self.bodies.setdefault(name, []).extend(m for m in mentions if m.name not in parameters and "#" not in m.name)
        if "," in tokens.kinds or not declared.spreading.isdisjoint(tokens.texts):
            declared.spreading.add(name)

    def mentions(self, macros: set[str]) -> list[Mention]:
        """All of them in the order of their lines. `macros` are those of all the user's files."""
        in_bodies = [mention for body in self.bodies.values() for mention in body]
        for mention in (*self.code, *in_bodies):
            if mention.within and not macros.isdisjoint(mention.within):
                mention.is_certain = False
        expanded: set[str] = set()
        pending = [mention for mention in self.code if mention.name in self.bodies]
        while pending:
            use = pending.pop()
            is_sure = use.is_certain and not use.within and use.role == "name" and self.definitions[use.name] == 1
            if is_sure and use.name not in expanded:
                expanded.add(use.name)
                pending += self.bodies[use.name]
        for name in self.bodies.keys() - expanded:
            for mention in self.bodies[name]:
                mention.is_certain = False
        return sorted(self.code + in_bodies, key=lambda mention: mention.line)


def usage_of(files: Sequence[UserFile]) -> Usage:
    # Headers come first, so that the types which they declare are known in the other files.
    shared = Declared()
    headers = [_File(file, shared) for file in files if is_header(file.path)]
    scanned = headers + [_File(file, shared.below()) for file in files if not is_header(file.path)]
    macros = {name for file in scanned for name in file.definitions}
    members = set[str]().union(shared.members, *(file.declared.members for file in scanned[len(headers) :]))
    public, in_headers = _with_pasted(shared.public), _with_pasted(shared.names)
    has_patched_header = any(is_header(file.path) and not file.is_whole for file in files)
    theirs: dict[str, list[Mention]] = {}
    own: dict[str, list[Mention]] = {}
    for file in scanned:
        declared = file.declared
        is_declared = in_headers if declared is shared else _with_pasted(declared.names)
        for mention in file.mentions(macros):
            name = mention.name
            if mention.role == "member":
                mention.is_own |= name in macros or (not mention.owner and name in members)
                # A patch to a header may add a member, to a record whose name its hunk does not show.
                mention.is_certain &= not (has_patched_header and public(name))
            elif mention.role == "tag":
                mention.is_own = name in declared.records
            else:
                mention.is_own = is_declared(name) or public(name) or name in declared.records
                mention.is_certain &= name not in declared.suspected and name not in shared.suspected
            if "#" not in name:
                (own if mention.is_own else theirs).setdefault(name, []).append(mention)
    return Usage(tuple(files), theirs, own)


def _with_pasted(names: set[str]) -> Callable[[str], bool]:
    """Whether a name is among these, or a pasted one such as `emit_##op` may come to it."""
    starts = tuple(name.partition("#")[0].rstrip() for name in names if "#" in name)
    return lambda name: name in names or name.startswith(starts)
