"""Walks tokens once, and tells the names that they declare from those that they only mention.

With no headers at hand this cannot be exact, so it errs one way: a name that may be declared here is taken to
be, and a type that may be another is taken to be unknown.
"""

import re
from collections.abc import Callable
from copy import copy
from itertools import pairwise

from ...model.errors import NirReplayError
from ...model.usage import Mention, Owner
from .inputs import is_header
from .scopes import Declared, Frame, Shape
from .tokens import DIRECTIVE, KEYWORD, LITERAL, NAME, SCOPE, TAG_KEYWORD, Tokens

MAX_NESTING = 256

# These match the kinds of tokens, not their text.
_TYPE = r"[qstnN]{0,12}(?P<type>[nt])(?:<[^;{}()=]{0,40}>(?:Nn)*+)?"
_DECLARATOR = r"[*&q]*+(?:(?:nN)*+(?P<name>n)(?=[=;,)\[(:{]|n[=;,)]|n\(\(|\Z)|\(\*q?(?P<pointer>n)\)[(\[])"
_DECLARATION = re.compile(_TYPE + _DECLARATOR)
_NEXT_DECLARATOR = re.compile(_DECLARATOR)
_RECORD_HEAD = re.compile(r"s{1,2}(?:n\(\([^;{}]{0,12}\)\))?n{0,2}(?::[^;{}()]{1,20})?\{")
_CAST = re.compile(r"\([qs]*+(?P<type>n)[*q]*+\)")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_SCOPES = ("file", "fragment", "block", "record")


class Scanner:
    """`on_directive` is given each directive with its line, and says whether what follows is surely compiled."""

    def __init__(
        self,
        path: str,
        tokens: Tokens,
        declared: Declared,
        on_directive: Callable[["Scanner", str, int], bool] | None = None,
        outermost: Shape = "file",
    ) -> None:
        self.path = path
        self.declared = declared
        self._is_header = is_header(path)
        self.mentions: list[Mention] = []
        self._texts, self._lines = tokens.texts, tokens.lines
        # The padding lets the walk look past either end.
        self._kinds = tokens.kinds + ";;"
        self._on_directive = on_directive
        self._is_certain = True
        self._frames = [Frame(outermost, "", -1)]
        self._declarator = -1
        """The place of the name that the declaration just begun declares."""
        self._owner: Owner = ()
        """The type of the expression that has just ended."""
        self._record_head: tuple[int, Shape, str] = (-1, "record", "")

    def scan(self) -> list[Mention]:
        actions: dict[str, Callable[[int], None]] = {
            NAME: self._name,
            TAG_KEYWORD: self._tag_keyword,
            DIRECTIVE: self._directive,
            ",": self._comma,
            ";": self._semicolon,
            "=": self._assignment,
            "(": self._parenthesis,
            "[": self._subscript,
            "{": self._brace,
            **dict.fromkeys(")]}", self._close),
        }
        self._begin(0)
        for at, kind in enumerate(self._kinds[:-2]):
            if kind in actions:
                actions[kind](at)
        return self.mentions

    def nesting(self) -> list[Frame]:
        """What is open, for `reopen` at an `#else`: each branch may open the same bracket."""
        return [copy(frame) for frame in self._frames]

    def reopen(self, frames: list[Frame]) -> None:
        self._frames = [copy(frame) for frame in frames]

    def _begin(self, at: int) -> None:
        """A statement or a parameter begins here."""
        frame = self._frames[-1]
        frame.statement, frame.declaring, frame.is_typedef, frame.filling = at, None, False, ()
        found = _DECLARATION.match(self._kinds, at)
        if not found:
            return
        if frame.shape not in (*_SCOPES, "parameters") and self._kinds[found.end()] != "=":
            return  # `flags & mask`, `width * height`
        type_at = found.start("type")
        frame.declaring = self._texts[type_at] if self._kinds[type_at] == NAME else ""
        frame.is_typedef = "typedef" in self._texts[at:type_at]
        self._expect_declarator(found)

    def _expect_declarator(self, found: re.Match[str] | None) -> None:
        if found:
            self._declarator = max(found.start("name"), found.start("pointer"))

    def _declare(self, at: int, type_: str) -> None:
        frame, name, declared = self._frames[-1], self._texts[at], self.declared
        type_ = declared.types.get(type_, type_) if self._is_certain else ""
        if frame.shape == "record":
            declared.members.add(name)
        if self._kinds[at + 1] == "(" and frame.shape in ("file", "fragment", "record"):
            declared.functions.add(name)
            declared.types[name] = type_
        elif frame.is_typedef:
            declared.types[name] = type_
        else:
            frame.variables[name] = type_ if frame.variables.get(name, type_) == type_ else ""
        declared.names.add(name)
        if frame.shape in ("file", "record", "enum") or (frame.shape == "fragment" and self._is_header):
            declared.public.add(name)
        self._owner = (type_,) if type_ else ()

    def _name(self, at: int) -> None:
        kinds, frame, name = self._kinds, self._frames[-1], self._texts[at]
        before, after = kinds[at - 1], kinds[at + 1]
        mention = Mention(name, self.path, self._lines[at], within=frame.within, is_certain=self._is_certain)
        self.mentions.append(mention)
        if at == self._declarator:
            self._declare(at, frame.declaring or "")
        elif before == ".":
            self._member(at, mention)
        elif before == TAG_KEYWORD:
            mention.role = "tag"
        elif (before in "nt" and after in "=;,)[(:{") or self._is_enumerator(frame, before, after):
            self._declare(at, "")
        elif after in ".[=":
            self._owner = self._variable(name)
        elif before in (SCOPE, KEYWORD) and (before == SCOPE or self._texts[at - 1] in ("goto", "namespace", "using")):
            mention.is_certain = False

    def _is_enumerator(self, frame: Frame, before: str, after: str) -> bool:
        if frame.shape == "fragment":
            return self._is_header and before in ";,}#" and after in "=,"
        return frame.shape == "enum" and before in "{,#"

    def _variable(self, name: str) -> Owner:
        for frame in reversed(self._frames):
            type_ = frame.passing.get(name, frame.variables.get(name))
            if type_ is not None:
                return (type_,) if type_ else ()
        return ()

    def _member(self, at: int, mention: Mention) -> None:
        before = self._kinds[at - 2]
        frame = self._frames[-1]
        if before in "{,#":
            owner = frame.owner if frame.shape == "initializer" else ()
        else:
            owner = self._owner if before in "n)]" else ()
        mention.role = "member"
        members = self.declared.records.get(owner[0]) if owner else None
        if members is None:
            mention.owner = owner
            self._owner = (*owner, mention.name) if 0 < len(owner) < MAX_NESTING else ()
        else:
            mention.is_own = True
            self._owner = self.declared.owner(members.get(mention.name, ""))

    def _tag_keyword(self, at: int) -> None:
        found = _RECORD_HEAD.match(self._kinds, at)
        if found and self._record_head[0] != found.end() - 1:
            head = self._kinds[at : found.end() - 1].partition(":")[0]
            tag = self._texts[at + len(head) - 1] if head.endswith(NAME) else f"<{self.path}:{self._lines[at]}:{at}>"
            self._record_head = (found.end() - 1, "enum" if self._texts[at] == "enum" else "record", tag)

    def _directive(self, at: int) -> None:
        for frame in self._frames:
            frame.is_countable = False
        if self._on_directive:
            self._is_certain = self._on_directive(self, self._texts[at], self._lines[at])
        if self._kinds[at - 1] in ";{}#" and self._frames[-1].shape in _SCOPES:
            self._begin(at + 1)

    def _comma(self, at: int) -> None:
        frame = self._frames[-1]
        frame.commas.append(at)
        frame.filling = ()
        if frame.shape == "parameters" and self._texts[frame.opened - 1] != "for":
            if at > self._declarator:
                self._begin(at + 1)
        elif frame.declaring is not None and at > self._declarator:
            self._expect_declarator(_NEXT_DECLARATOR.match(self._kinds, at + 1))

    def _semicolon(self, at: int) -> None:
        frame = self._frames[-1]
        if frame.shape == "parameters":
            frame.shape = "expression"  # The rest of a `for`.
        self._end_statement(at)

    def _end_statement(self, at: int) -> None:
        frame = self._frames[-1]
        if frame.passing and self._texts[at + 1 : at + 2] != ["else"]:
            frame.passing = {}
        self._begin(at + 1)

    def _assignment(self, at: int) -> None:
        is_filled = self._kinds[at + 1] == "{" and self._kinds[at - 1] == NAME
        self._frames[-1].filling = self._owner if is_filled else ()

    def _open(self, at: int, shape: Shape, owner: Owner = ()) -> Frame:
        if len(self._frames) > MAX_NESTING:
            raise NirReplayError(f"{self.path}:{self._lines[at]}: over {MAX_NESTING} brackets are open; is this C?")
        frame = Frame(shape, _CLOSERS[self._kinds[at]], at, self._frames[-1].within, owner)
        self._frames.append(frame)
        return frame

    def _parenthesis(self, at: int) -> None:
        outer, before = self._frames[-1], self._kinds[at - 1]
        word = self._texts[at - 1] if at else ""
        if before == NAME and at - 1 != self._declarator:
            call = self.mentions[-1]
            is_plain = call.role != "member"
            frame = self._open(at, "expression", self.declared.owner(word) if is_plain else ())
            frame.call = call
            if is_plain and word not in self.declared.functions:
                frame.within = (*frame.within, word)
            if outer.shape in ("file", "record") and outer.declaring is None:
                frame.shape = "parameters"  # A constructor, or a macro that defines a function.
        elif before == NAME:
            self._open(at, "expression" if outer.shape == "block" else "parameters")
        elif word in ("for", "catch") or before == "]" or (before == ")" and at - 2 == self._declarator):
            self._open(at, "parameters")
        elif at + 2 <= self._declarator <= at + 3 and self._kinds[at + 1] == "*":
            self._declare(self._declarator, "")
            self._open(at, "expression")
            return
        else:
            cast = _CAST.match(self._kinds, at + 1)
            self._open(at, "expression", self.declared.owner(self._texts[cast.start("type")]) if cast else ())
        self._begin(at + 1)

    def _subscript(self, at: int) -> None:
        self._open(at, "expression", self._owner if self._kinds[at - 1] in "n)]" else ())

    def _brace(self, at: int) -> None:
        outer, before = self._frames[-1], self._kinds[at - 1]
        if self._record_head[0] == at:
            _, shape, tag = self._record_head
            frame = self._open(at, shape)
            frame.record = tag
            self.declared.records[tag] = frame.variables
        elif before == "=" or outer.filling or (outer.shape not in _SCOPES and before in "{,n"):
            self._open(at, "initializer", outer.filling)
            outer.filling = ()
            return
        else:
            is_namespace = before == LITERAL or "namespace" in self._texts[max(at - 2, 0) : at]
            self._open(at, "file" if is_namespace and outer.shape == "file" else "block")
        self._begin(at + 1)

    def _close(self, at: int) -> None:
        closer, frames = self._kinds[at], self._frames
        while closer == "}" and frames[-1].closer not in ("}", ""):
            frames.pop()
        if frames[-1].closer != closer:
            # A fragment closes what it did not open.
            self._owner = ()
            if closer == "}":
                frames[-1].variables = {}
                self._end_statement(at)
            return
        frame = frames.pop()
        outer = frames[-1]
        self._owner = frame.owner if closer != "}" else ()
        if closer == ")":
            self._close_parenthesis(at, frame, outer)
        elif frame.record:
            self._close_record(at, frame, outer)
        elif frame.shape in _SCOPES and outer.shape in _SCOPES:
            self._end_statement(at)
        elif frame.commas or not frame.is_countable:
            # To the preprocessor, these commas part arguments.
            outer.is_countable = False

    def _close_record(self, at: int, frame: Frame, outer: Frame) -> None:
        outer.declaring = frame.record
        outer.is_typedef = "typedef" in self._texts[outer.statement : outer.statement + 3]
        if self._kinds[at + 1] == ";" and outer.shape == "record":
            outer.variables.update(frame.variables)
        self._expect_declarator(_NEXT_DECLARATOR.match(self._kinds, at + 1))

    def _close_parenthesis(self, at: int, frame: Frame, outer: Frame) -> None:
        after = self._kinds[at + 1]
        outer.passing.update(frame.variables)
        if frame.call is None:
            cast = after == "{" and self._kinds[frame.opened - 1] not in "n]" and _CAST.match(self._kinds, frame.opened)
            if cast and self._texts[frame.opened - 1] not in ("if", "while", "switch"):
                outer.filling = self.declared.owner(self._texts[cast.start("type")])
            return
        edges = (frame.opened, *frame.commas, at)
        arguments = [(start + 1, self._kinds[start + 1 : min(end, start + 3)]) for start, end in pairwise(edges)]
        if frame.is_countable and not self._has_template_commas(frame, at):
            frame.call.arguments = len(arguments) if at > frame.opened + 1 else 0
            heads = (self._texts[start] for start, kinds in arguments if kinds in ("n", "n("))
            frame.call.spreading = tuple(name for name in heads if name.isupper() or name in self.declared.spreading)
        is_outside = outer.shape in ("file", "record", "enum") and outer.declaring is None
        if is_outside or (after in "{nktqs#" and outer.shape in ("block", "fragment")):
            # Only a macro stands here, and it may declare any name that it is given.
            for name in (self._texts[start] for start, kinds in arguments if kinds == NAME):
                outer.passing[name] = ""
                self.declared.suspected.add(name)
            if after != "{" and outer.shape in _SCOPES:
                self._begin(at + 1)

    def _has_template_commas(self, frame: Frame, end: int) -> bool:
        if not frame.commas:
            return False
        kinds = self._kinds
        return kinds.find("<", frame.opened, frame.commas[-1]) >= 0 and kinds.find(">", frame.commas[0], end) >= 0
