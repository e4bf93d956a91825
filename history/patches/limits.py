"""How much is read before a patch, which is untrusted, is refused."""

from ...model.errors import NirReplayError

MAX_INPUT_BYTES = 64 * 2**20  # all inputs together
MAX_LINES = 2_000_000  # all inputs together
MAX_PATCHES = 10_000  # mails and commits, all inputs together
MAX_FILES = 20_000  # in one mail or commit
MAX_PATH_LENGTH = 4096
MAX_MIME_NESTING = 16
MAX_MIME_PARTS = 1000  # in one mail
MAX_HEADER_LENGTH = 4096  # of a mail header that is interpreted
MAX_RESULT_BYTES = 256 * 2**20  # all files that one patch produces
MAX_SEARCH_LINES = 20_000_000  # compared while placing one patch's displaced hunks


def require_within(amount: int, limit: int, unit: str, advice: str = "check it in smaller pieces") -> None:
    if amount > limit:
        raise NirReplayError(f"past the limit of {limit:,} {unit}; {advice}")
