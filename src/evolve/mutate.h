/* Random changes to a whole graph, for evolving from a pipeline that a person has made. */
#pragma once

#include "evolve/breed.h"

/* Changes one parameter of an unlocked node that reaches `output`. FALSE if there is none. */
gboolean esp_mutate_value(const EspBreeder *breeder, EspNode *output);

/* Inserts, removes, replaces or rewires a node on the way to `output`. Locked nodes stay on that
 * way, with the wires between them. `colour` says whether the input has channels to pick from.
 * Returns FALSE, and may leave nodes that nothing reads, if the change that it drew was not
 * possible. */
gboolean esp_mutate_structure(const EspBreeder *breeder, EspGraph *graph, EspNode *output,
                              gboolean colour);

/* Puts a new node on the wire into a socket of `reader`. */
EspNode *esp_mutate_insert(EspGraph *graph, EspNode *reader, guint socket, const EspOperator *op);

/* Removes the nodes that no longer reach an output. Locked nodes stay, and so do those that reached
 * none in `original` either, which may be NULL: they are a person's sketches. */
void esp_mutate_sweep(EspGraph *graph, const EspGraph *original);

/* Of all that decides the result at `output`. */
guint64 esp_mutate_hash(EspNode *output);
