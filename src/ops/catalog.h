/* The table of all operators. */
#pragma once

#include "graph/operator.h"

/* In the order of the palette: by category, starting with the input and the output. */
EspCatalog esp_operators(void);

/* The halo of every operator that depends on the whole image. */
guint esp_halo_global(const EspParamValue *values);

/* An operator that is known to exist. For an id from a user, call esp_catalog_find(). */
const EspOperator *esp_operator(const char *id);
