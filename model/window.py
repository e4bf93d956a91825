"""The ranges of versions with which some code compiles, and what closes each end."""

from msgspec import Struct


class Reason(Struct, frozen=True):
    """Why the code does not compile just beyond the end of a window."""

    name: str
    path: str
    line: int
    message: str


class CompileError(Struct, frozen=True):
    path: str
    line: int
    message: str


class Attempt(Struct, frozen=True):
    """What clang makes of the code at one commit."""

    errors: tuple[CompileError, ...] = ()
    obstacle: str = ""
    """Why the errors prove nothing, if so."""
    macros: dict[str, str] = {}
    """The definitions, in the tree, of the macros that the code mentions. The history does not hold them."""


class Edge(Struct, frozen=True):
    commit: str
    date: str
    reasons: tuple[Reason, ...] = ()

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(reason.name for reason in self.reasons if reason.name))


class Window(Struct, frozen=True):
    first: Edge
    """The first commit with which it compiles. It has no reasons if the history begins there."""
    until: Edge | None
    """The commit that breaks it; None if it still compiles."""
    releases: tuple[str, ...] = ()
    """Those whose branch point lies inside."""


class Windows(Struct, frozen=True):
    windows: tuple[Window, ...]
    tip: str
    """The title of the last version that was judged."""
    confirmed: bool = False
    """Whether clang compiled both sides of each edge. If not, the truth may be narrower, and is never wider."""
    obstacle: str = ""
    """Why clang could not confirm, if it was asked to."""
    nearest: Edge | None = None
    """With no window: the version that comes closest, and what is wrong there."""
    unknown: tuple[str, ...] = ()
    """Names that look like the code base's own, and that no version declares. They were not judged."""
    unread: tuple[Window, ...] = ()
    """Versions that could not be read, and so are undecided."""
    parses: int = 0
