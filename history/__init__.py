"""Where steps come from: git, patches, C, NIR's tables, the cache and the recorded history."""
