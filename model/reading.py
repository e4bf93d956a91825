"""The keys of a profile that say what to read. docs/profiles.md describes each."""

from msgspec import Struct

DEFAULT_TARGETS = (
    "x86_64-linux-gnu",
    "i686-linux-gnu",
    "aarch64-linux-gnu",
    "s390x-linux-gnu",
    "x86_64-pc-windows-msvc",
)


class Section(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A table of the profile; a misspelt key is an error."""


class Reading(Section, frozen=True):
    """The keys that decide what a snapshot holds. Any change to them makes stored steps useless."""

    headers: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    serializers: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    target_defines: dict[str, tuple[str, ...]] = {}
    stand_ins: dict[str, str] = {}
    targets: tuple[str, ...] = DEFAULT_TARGETS
    foreign_enums: tuple[str, ...] = ()
    pass_subject: str = ""
    pass_names: str = ""
    nir_folders: tuple[str, ...] = ()
    build_files: tuple[str, ...] = ()
    build_sources: tuple[str, ...] = ()
