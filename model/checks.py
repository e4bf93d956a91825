"""The keys of a profile that tell the rules what to check."""

from .reading import Section


class Checks(Section, frozen=True):
    """They never change what is read, so the recorded history serves any of them."""
