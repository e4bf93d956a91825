"""Outlines the declarations among C tokens: where each part stands and what it is called, never what it means."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from .outline import Part, Role
from .tokens import Span, Token, UnfinishedError, anchor, closing, is_name, mark, names

_AGGREGATES = ("struct", "union", "enum")
_ATTRIBUTES = ("__attribute__", "_Alignas", "alignas", "__declspec")
_KNOWN_ATTRIBUTE = re.compile(r"(?:__)?(packed|aligned(?=(?:__)?\(\d+\)))(?:__)?(\(\d+\))?")
_UNKNOWN_ATTRIBUTE = "?"


def outline_declarations(tokens: list[Token]) -> list[Span]:
    spans: list[Span] = []
    at = 0
    while at < len(tokens):
        if tokens[at].text == ";":
            spans.append(mark(tokens[at]))
            at += 1
        elif is_name(tokens[at].text) and tokens[at].text not in _ATTRIBUTES and _is_call(tokens, at):
            end = closing(tokens, at + 1) + 1
            spans.append(_span(tokens[at:end], Role.OTHER))
            at = end
        else:
            end = _find(tokens, at, ";{")
            head = _without_attributes(tokens[at:end])[0]
            name = _function_name(head)
            if name is not None:
                spans += _function(tokens[at:end], head[name])
                if tokens[end].text == "{":
                    body = tokens[end : closing(tokens, end) + 1]
                    spans += _body(body)
                    end += len(body)
            else:
                end = _find(tokens, at, ";")
                spans += _declaration(tokens[at:end])
            at = end
    return spans


def _span(tokens: list[Token], role: Role, name: str = "", *, number: int = 0, traits: tuple[str, ...] = ()) -> Span:
    uses = tuple(each for each in names(tokens) if each != name)
    return Span(tokens[0].start, tokens[-1].start, Part(role, name, uses, (), traits, number))


def _is_call(tokens: list[Token], at: int) -> bool:
    following = [token.text for token in tokens[at + 1 : at + 3]]
    return following[:1] == ["("] and following[1:] != ["*"]


def _search(tokens: list[Token], at: int, marks: str) -> int | None:
    """The first of these marks that is outside all brackets."""
    while at < len(tokens):
        if tokens[at].text in marks:
            return at
        at = closing(tokens, at) + 1 if tokens[at].text in "({[" else at + 1
    return None


def _find(tokens: list[Token], at: int, marks: str) -> int:
    found = _search(tokens, at, marks)
    if found is None:
        raise UnfinishedError
    return found


def _split(tokens: list[Token], separator: str) -> Iterator[tuple[list[Token], list[Span]]]:
    """Each item, with the mark of the separator after it, if there is one."""
    at = 0
    while (end := _search(tokens, at, separator)) is not None:
        yield tokens[at:end], [mark(tokens[end])]
        at = end + 1
    if tokens[at:]:
        yield tokens[at:], []


def _without_attributes(tokens: list[Token]) -> tuple[list[Token], tuple[str, ...]]:
    """The other tokens, and the attributes as `@packed` and `@aligned(8)`."""
    at = next((at for at, token in enumerate(tokens[:-1]) if token.text in _ATTRIBUTES), None)
    if at is None:
        return tokens, ()
    end = closing(tokens, at + 1) + 1
    words = [token.text for token in tokens[at:end]]
    items = "".join(words[3:-2]).split(",") if words[0] == "__attribute__" else ["aligned" + "".join(words[1:])]
    matches = map(_KNOWN_ATTRIBUTE.fullmatch, items)
    traits = (f"@{found[1]}{found[2] or ''}" if found else _UNKNOWN_ATTRIBUTE for found in matches)
    rest, more = _without_attributes(tokens[end:])
    return tokens[:at] + rest, (*traits, *more)


def _function_name(head: list[Token]) -> int | None:
    if any(token.text in ("typedef", "=") for token in head):
        return None
    at = 0
    while (found := _search(head, at, "(")) is not None and found > 0:
        # A macro such as PRINTFLIKE(1, 2) may come first.
        if not head[found + 1].text.isdigit():
            return found - 1 if is_name(head[found - 1].text) and _is_call(head, found - 1) else None
        at = closing(head, found) + 1
    return None


def _function(head: list[Token], name: Token) -> Iterator[Span]:
    at = head.index(name)
    end = closing(head, at + 1)
    if at:
        is_static = any(token.text == "static" for token in head[:at])
        yield _span(head[:at], Role.RESULT, name.text, traits=("static",) if is_static else ())
    yield _span([name], Role.FUNCTION, name.text)
    yield mark(head[at + 1])
    for number, (parameter, comma) in enumerate(_split(head[at + 2 : end], ",")):
        if parameter:
            traits = (parameter[0].text,) if [token.text for token in parameter] in (["void"], ["..."]) else ()
            yield _span(parameter, Role.PARAMETER, name.text, number=number, traits=traits)
        yield from comma
    yield mark(head[end])
    if head[end + 1 :]:
        yield _span(head[end + 1 :], Role.OTHER)


def _body(tokens: list[Token]) -> Iterator[Span]:
    for token in tokens:
        yield mark(token) if token.text in "{}()" else Span(token.start, token.start, _FILLING)


_FILLING = Part(Role.FILLING)


def _declaration(tokens: list[Token]) -> Iterator[Span]:
    """All at the top level that is no function."""
    brace = _search(tokens, 0, "{=")
    if brace is not None and tokens[brace].text == "{":
        yield from _definition(tokens, brace)
        return
    plain = _without_attributes(tokens[:brace])[0]
    texts = [token.text for token in plain]
    if len(texts) == 2 and texts[0] in _AGGREGATES:
        yield _span(tokens, Role.FORWARD, texts[1], traits=(texts[0],))
    elif "typedef" in texts:
        yield Span(tokens[0].start, tokens[-1].start, _declarator(tokens, Role.TYPEDEF))
    else:
        yield _span(tokens, Role.VARIABLE, _declared_name(plain))


def _definition(tokens: list[Token], brace: int) -> Iterator[Span]:
    """A struct, union or enum at the top level, with what is declared after it."""
    end = closing(tokens, brace)
    declarators = [each for each, _ in _split(tokens[end + 1 :], ",") if each]
    first = _without_attributes(declarators[0])[0] if declarators else []
    is_typedef = any(token.text == "typedef" for token in tokens[:brace])
    is_own_name = all(is_name(token.text) for token in first) and (is_typedef or not first)
    tail = declarators.pop(0) if declarators and is_own_name else []
    yield from _aggregate(tokens, brace, first[-1].text if tail and first else "", tail)
    for number, declarator in enumerate(declarators):
        if number or tail or not is_typedef:
            yield mark(Token("," if is_typedef else ";", tokens[end].start))
        part = _declarator(declarator, Role.DECLARATOR if is_typedef else Role.VARIABLE)
        yield Span(tokens[end].start, tokens[-1].start, part)


def _declarator(tokens: list[Token], role: Role, *, is_typed: bool = False) -> Part:
    """A name with its bounds and its width. With `is_typed`, the tokens begin with the type."""
    plain, traits = _without_attributes(tokens)
    colon = _search(plain, 0, ":")
    declarator = plain[:colon]
    is_nameless = is_typed and sum(token.text not in ("const", "volatile", *_AGGREGATES) for token in declarator) < 2
    name = "" if is_nameless else _declared_name(declarator)
    values: list[list[Token]] = []
    at = 0
    while (bracket := _search(declarator, at, "[")) is not None:
        at = closing(declarator, bracket)
        values.append(declarator[bracket + 1 : at])
    values += [] if colon is None else [plain[colon + 1 :]]
    anchored = {token for value in values if anchor(value) for token in value}
    uses = names([token for token in plain if token not in anchored and token.text != name])
    return Part(role, name, uses, tuple(map(anchor, values)), traits)


def _declared_name(tokens: list[Token]) -> str:
    """The name in one declarator, or in a declaration with one."""
    end = _search(tokens, 0, "([:")
    if end is not None and tokens[end].text == "(" and tokens[end + 1].text == "*":
        return _declared_name(tokens[end + 1 : closing(tokens, end)])
    return tokens[:end][-1].text if tokens[:end] and is_name(tokens[:end][-1].text) else ""


def _aggregate(
    tokens: list[Token], brace: int, name: str, tail: list[Token], scope: "_Scope | None" = None
) -> Iterator[Span]:
    """A struct, union or enum up to its `}` and `tail`. With `scope`, its members belong to the record around it."""
    end = closing(tokens, brace)
    body = tokens[brace + 1 : end]
    words = _words(tokens[:brace])
    name = name or _tag(tokens[:brace])
    if "enum" in words:
        name = name or f"<enum {body[0].text if body else ''}>"
    yield Span(tokens[0].start, tokens[brace].start, Part(Role.OPEN, name, traits=words))
    yield from _enumerators(body, name) if "enum" in words else (scope or _Scope(name)).members(body)
    yield Span(tokens[end].start, (tail or [tokens[end]])[-1].start, Part(Role.CLOSE, name, traits=_words(tail)))


def _words(tokens: list[Token]) -> tuple[str, ...]:
    """Keywords and names, with the attributes where C allows them: after `struct`, or first."""
    plain, traits = _without_attributes(tokens)
    words = [token.text for token in plain]
    at = next((at + 1 for at, word in enumerate(words) if word in _AGGREGATES), 0)
    return (*words[:at], *traits, *words[at:]) if all(map(str.isidentifier, words)) else (_UNKNOWN_ATTRIBUTE,)


def _tag(head: list[Token]) -> str:
    plain = _without_attributes(head)[0]
    return plain[-1].text if plain and is_name(plain[-1].text) and "PACKED" not in plain[-1].text else ""


def _enumerators(body: list[Token], enum: str) -> Iterator[Span]:
    for item, comma in _split(body, ","):
        if item:
            equals = _search(item, 0, "=")
            value = [] if equals is None else item[equals + 1 :]
            anchors = (anchor(value),) if value else ()
            uses = () if any(anchors) else names(item[1:])
            yield Span(item[0].start, item[-1].start, Part(Role.ENUMERATOR, f"{enum}.{item[0].text}", uses, anchors))
        yield from comma


class _Scope:
    """Names members as the snapshot does."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._nameless = Counter[str]()

    def _subject(self, name: str) -> str:
        self._nameless[self._prefix] += not name
        return f"{self._prefix}.{name or f'<anonymous {self._nameless[self._prefix]}>'}"

    def members(self, body: list[Token]) -> Iterator[Span]:
        for item, semicolon in _split(body, ";"):
            brace = _search(item, 0, "{")
            if brace is not None:
                yield from self._nested(item, brace)
            elif item:
                yield from self._plain(item)
            yield from semicolon

    def _nested(self, item: list[Token], brace: int) -> Iterator[Span]:
        tail = item[closing(item, brace) + 1 :]
        declarators = [each for each, _ in _split(tail, ",")]
        first = _declared_name(_without_attributes(declarators[0])[0]) if declarators else ""
        is_own = _tag(item[:brace]) or any(token.text == "enum" for token in item[:brace])
        scope = None if is_own else _Scope(self._subject(first)) if first else self
        if scope is self:
            self._subject("")
        attributes = tail[: closing(tail, 1) + 1] if tail[1:] and tail[0].text in _ATTRIBUTES else []
        yield from _aggregate(item, brace, "", attributes, scope)
        for declarator, comma in _split(tail[len(attributes) :], ","):
            if declarator:
                yield Span(declarator[0].start, declarator[-1].start, self._member(declarator, Role.DECLARATOR))
            yield from comma

    def _plain(self, item: list[Token]) -> Iterator[Span]:
        start, end = item[0].start, item[-1].start
        if is_name(item[0].text) and item[0].text not in _ATTRIBUTES and _is_call(item, 0):
            yield Span(start, end, self._by_macro(item))
            return
        for number, (declarator, _) in enumerate(_split(item, ",")):
            yield Span(start, end, self._member(declarator, Role.MEMBER, is_typed=number == 0))
            if declarator and declarator[-1].start < end:
                yield mark(Token(";", start))

    def _by_macro(self, item: list[Token]) -> Part:
        """Such as `BITSET_DECLARE(name, COUNT)`."""
        texts = [token.text for token in item]
        subject = self._subject(texts[2]) if texts[2:] else ""
        if len(texts) == 6 and texts[3] == "," and is_name(texts[4]):
            return Part(Role.MEMBER, subject, (), (texts[4],), (texts[0],), number=1)
        return Part(Role.MEMBER, subject, names(item))

    def _member(self, tokens: list[Token], role: Role, *, is_typed: bool = False) -> Part:
        part = _declarator(tokens, role, is_typed=is_typed)
        return replace(part, name=self._subject(part.name))
