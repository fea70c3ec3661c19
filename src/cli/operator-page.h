/* Operators described for people, from their descriptors. Both print to stdout. */
#pragma once

#include "graph/operator.h"

/* One operator, as plain text. */
void esp_operator_page_print(const EspOperator *op);

/* All of them, as the page docs/operators.md. */
void esp_operator_page_print_markdown(EspCatalog catalog);
