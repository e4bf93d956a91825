"""Changes that upstream made only inside a pass or the printer, where no header shows them.

Each is recognised by a lasting declaration that arrived within days of it. So a fork, a directory and a patched
version are judged like any commit, by the snapshot. docs/ir.md lists how far each sign lies from its change.
"""

from .needs import Need

EDGE_FLAG_IS_COUNTED = Need("enumerator", "NIR_MEMORY_MAKE_VISIBLE")
OFFSETS_MOVE_SEMANTICS = Need("record", "shader_info", "io_lowered")
EDGE_FLAG_VARIABLES_SKIP_OUTPUT_COUNT = Need("function", "nir_lower_64bit_phis")
OUT_OF_BOUNDS_IO_IS_DROPPED = Need("intrinsic", "get_ssbo_size")
PER_VIEW_OFFSETS_STAY = Need("function", "nir_intrinsic_has_align")
MEDIUMP_SHOWS_IN_ALL_STAGES = Need("record", "nir_io_semantics", "high_16bits")
EDGE_FLAG_RUNS_BEFORE_LOCATIONS = Need("record", "shader_info", "workgroup_size")
SEMANTICS_SHOW_ALL_FLAGS = Need("enumerator", "SYSTEM_VALUE_SAMPLE_POS_OR_CENTER")
SEMANTICS_NAME_LOCATIONS = Need("record", "shader_info", "var_copies_lowered")
INTERPOLATION_DEFAULTS_TO_SMOOTH = Need("enumerator", "nir_io_has_intrinsics")
EDGE_FLAG_NEEDS_LOWERED_IO = Need("function", "nir_move_output_stores_to_end")
