"""Users' code: read from the forms that it comes in, and scanned for the names that it mentions."""

from .inputs import read_user_files
from .mentions import usage_of

__all__ = ["read_user_files", "usage_of"]
