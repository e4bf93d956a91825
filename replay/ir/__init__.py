"""A small SSA IR whose layouts, values, opcodes and intrinsics are those of one snapshot. docs/ir.md describes it."""
