/* Which photos a folder holds, and whom they show, going by the names alone. */
#pragma once

#include "face/framing.h"
#include "image/loading.h"

typedef struct {
  char *path;
  char *person; /* in UTF-8, as is the next */
  char *file;   /* as in EspFace */
  EspFraming framing;
} EspPhoto;

/* Both give an array of EspPhoto, perhaps empty, in the order of an album. What is left out is told
 * of in `notes`. The first reads the names of people from folders or files; the second takes
 * NULL-terminated files and folders of one person. */
GArray *esp_photos_find(const char *folder, GPtrArray *notes, const EspLoading *loading,
                        GError **error);
GArray *esp_photos_list(const char *person, const char *const *paths, GPtrArray *notes,
                        GError **error);

/* The person for each of the NULL-terminated names of a folder's files; "" for a bare number. */
GStrv esp_photos_guess_people(const char *const *names);
