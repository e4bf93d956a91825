#include <stdbool.h>

/* One word in the tile table. */
typedef struct {
   unsigned x:12;
   unsigned y:12;
   unsigned _pad:8;
} tile;
