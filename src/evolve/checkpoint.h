/* A file from which a search that was stopped or killed can go on. docs/evolution.md describes it.
 */
#pragma once

#include "evolve/evolve.h"

#define ESP_CHECKPOINT_VERSION 1

/* It owns its members. */
typedef struct {
  GHashTable *settings; /* the caller's own, from a name to a value, both text */
  char *data;           /* a digest of the images and masks */
  EspGraph *start;      /* of the options, or NULL */
  EspJournal *journal;

  /* For a version whose search differs, so that the journal is of no use. */
  guint revision; /* of the journal */
  EspGraph *best; /* or NULL */
  guint stages;
  guint stages_done;
} EspCheckpoint;

/* For a search that has yet to begin. `start` may be NULL. */
EspCheckpoint *esp_checkpoint_new(const EspGraph *start);
void esp_checkpoint_free(EspCheckpoint *checkpoint);

/* Errors name the file. */
EspCheckpoint *esp_checkpoint_load(const char *path, GError **error);
EspCheckpoint *esp_checkpoint_from_text(const char *text, gsize length, GError **error);
gboolean esp_checkpoint_save(const EspCheckpoint *checkpoint, const char *path, GError **error);

/* Ties a new checkpoint to the dataset, or refuses a loaded one that is of other data. */
gboolean esp_checkpoint_bind(EspCheckpoint *checkpoint, const EspDataset *dataset, GError **error);

/* Sets the options that make a search go on from the checkpoint and add to it. They borrow from it.
 * Returns whether the search will end as an unbroken one would. */
gboolean esp_checkpoint_apply(EspCheckpoint *checkpoint, EspEvolveOptions *options);

/* Takes note of how far the search is. */
void esp_checkpoint_advance(EspCheckpoint *checkpoint, const EspEvolveState *state);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspCheckpoint, esp_checkpoint_free)
