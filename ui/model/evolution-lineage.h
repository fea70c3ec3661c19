/* Evolution without masks: generations of pipelines, in each of which a person stars the parents of
 * the next. They are bred on a worker thread, for the library's current image. Emits "changed". */
#pragma once

#include "model/evolution.h"

#define ESP_LITTER 9

#define ESP_TYPE_LINEAGE (esp_lineage_get_type())
G_DECLARE_FINAL_TYPE(EspLineage, esp_lineage, ESP, LINEAGE, GObject)

/* The evolution says which operators are banned or favoured. */
EspLineage *esp_lineage_new(EspEngine *engine, EspLibrary *library, EspEvolution *evolution);

/* Forgets all generations, and breeds a first from a copy of `start`, which must pass
 * esp_score_find_output(). */
void esp_lineage_begin(EspLineage *self, const EspGraph *start, guint64 seed);
void esp_lineage_end(EspLineage *self);
gboolean esp_lineage_is_active(EspLineage *self);

/* Adds a generation: the starred candidates, and children of theirs. Without any star, other
 * children of the same parents take the place of the present generation. */
void esp_lineage_breed(EspLineage *self);

/* Gives up the generation that is being bred, or else the present one, unless it is the first. */
void esp_lineage_go_back(EspLineage *self);

void esp_lineage_set_starred(EspLineage *self, const EspCandidate *candidate, gboolean starred);
gboolean esp_lineage_is_starred(EspLineage *self, const EspCandidate *candidate);
guint esp_lineage_count_starred(EspLineage *self);

guint esp_lineage_count_generations(EspLineage *self);
gboolean esp_lineage_is_busy(EspLineage *self);

/* The lineage keeps these: the EspCandidate of the present generation, and why the last breeding
 * failed. Either may be NULL. */
GPtrArray *esp_lineage_get_litter(EspLineage *self);
const GError *esp_lineage_get_error(EspLineage *self);
