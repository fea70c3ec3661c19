/* What the jobs of the Fingerprints view have in common. */
#pragma once

#include <gtk/gtk.h>

#include "fingerprint/collection.h"
#include "model/library.h"

/* How to get from a file to minutiae. */
typedef struct {
  EspGraph *pipeline;
  double dpi; /* 0 for the file's */
} EspPrintRecipe;

void esp_print_recipe_clear(EspPrintRecipe *recipe);

/* One image or template file, ready to be shown. */
typedef struct {
  char *path;
  GdkTexture *texture;  /* NULL for a template */
  EspTemplate *print;   /* NULL if no print was found */
  graphene_size_t size; /* at 500 dpi */
} EspShownPrint;

/* Fills in the rest from `path`. It blocks. */
gboolean esp_shown_print_load(EspShownPrint *self, EspRunner *runner, const EspPrintRecipe *recipe,
                              GCancellable *cancellable, GError **error);
void esp_shown_print_clear(EspShownPrint *self);

/* What to do about a file without a print. */
char *esp_print_explain_absence(const char *path);

void esp_print_draw_minutiae(cairo_t *cr, double unit, const EspTemplate *print); /* or NULL */

/* For esp_collection_list(): `folder`, or if that is NULL the open images. NULL if none is open. */
GStrv esp_print_dup_sources(EspLibrary *library, const char *folder);

/* Lines on the files that were left out or have no print; empty if there are none. */
char *esp_print_describe_omissions(const EspCollection *collection);
