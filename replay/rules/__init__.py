"""The rules, one in each file. They know no commit and no NIR name; docs/rules.md is made from them."""

from ..checking.rule import Rule
from . import (
    binding_matches_nothing,
    duplicate_enumerator,
    field_too_narrow,
    flag_outgrows_type,
    flags_share_bit,
    intrinsic_over_limit,
    layout_differs_by_target,
    mask_narrower_than_enum,
    mixed_bitfield_types,
    msvc_signed_enum_bitfield,
    opcode_outgrows_field,
    overlay_misaligned,
    packed_word_not_filled,
    packed_word_overflow,
    packed_word_size,
    padding_in_serialized_struct,
    source_not_built,
)

RULES: tuple[Rule, ...] = (
    packed_word_size.check,
    packed_word_overflow.check,
    packed_word_not_filled.check,
    mixed_bitfield_types.check,
    overlay_misaligned.check,
    field_too_narrow.check,
    mask_narrower_than_enum.check,
    msvc_signed_enum_bitfield.check,
    duplicate_enumerator.check,
    flags_share_bit.check,
    flag_outgrows_type.check,
    intrinsic_over_limit.check,
    opcode_outgrows_field.check,
    source_not_built.check,
    padding_in_serialized_struct.check,
    layout_differs_by_target.check,
    binding_matches_nothing.check,
)
RULES_BY_ID = {rule.id: rule for rule in RULES}

__all__ = ["RULES", "RULES_BY_ID", "Rule"]
