/* An invented pass, as an example for `nir-replay window`. */
#include "nir.h"
#include "nir_builder.h"

nir_ssa_def *
count_views(nir_builder *b, nir_intrinsic_instr *store)
{
   nir_io_semantics semantics = nir_intrinsic_io_semantics(store);
   return nir_imm_int(b, semantics.per_view ? 2 : 1);
}
