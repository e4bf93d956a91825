"""The keys of a profile that tell the rules what to check. docs/profiles.md describes each."""

from .reading import Section


class Checks(Section, frozen=True):
    """They never change what is read, so the recorded history serves any of them. Names may hold `*`."""

    serialized_records: tuple[str, ...] = ()
    """Written raw, with all that they hold."""
    serialized_words: tuple[str, ...] = ()
    """Unions that the serializer fills field by field and writes as one integer."""
    serialized_enums: tuple[str, ...] = ()
    """Written by value."""
