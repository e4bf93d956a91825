"""Git's ids for file contents."""

import hashlib


def has_blob_id(content: bytes, blob_id: str) -> bool:
    """Whether the perhaps abbreviated id, SHA-1 or SHA-256, is that of the content as checked in or out."""
    for stored in dict.fromkeys((content, content.replace(b"\r\n", b"\n"))):
        blob = b"blob %d\0%b" % (len(stored), stored)
        for algorithm in ("sha1", "sha256"):
            if hashlib.new(algorithm, blob, usedforsecurity=False).hexdigest().startswith(blob_id):
                return True
    return False
