"""The browsable timeline: static pages that open from disk."""
