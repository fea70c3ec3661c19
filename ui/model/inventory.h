/* What the disk holds for a list of images: their masks, their strokes and the labels' settings.
 * Names alone decide; no pixels are read. */
#pragma once

#include <glib.h>

typedef struct {
  GStrv images;
  char *masks; /* the folder, or NULL */

  /* Filled in by esp_inventory_run(): */
  GPtrArray *pairs;    /* a mask's path or NULL for each image; NULL with an error */
  GError *error;       /* why the masks could not be paired */
  GStrv leftovers;     /* masks that belong to no image */
  GHashTable *painted; /* the set of images that have saved strokes */
  char *settings_path;
  GKeyFile *settings;
} EspInventory;

/* Takes `images`, of which there is at least one. */
EspInventory *esp_inventory_new(GStrv images, const char *masks);
void esp_inventory_free(EspInventory *inventory);

/* Blocks. */
void esp_inventory_run(EspInventory *inventory);
