/* Images and masks on disk, to be read one at a time. */
#pragma once

#include "image/mask.h"

/* Sets `strokes` to a label image of what was painted on `image`, or leaves it NULL. */
typedef gboolean (*EspStrokesFunc)(const char *image, EspImage **strokes, gconstpointer user_data,
                                   GError **error);

typedef struct {
  GPtrArray *images;           /* paths */
  GPtrArray *masks;            /* a path for each image, or NULL where it has only strokes */
  EspMaskReader *reader;       /* or NULL, if the masks number objects */
  char *reading;               /* a sentence on how they are understood */
  gboolean invert;             /* classes 0 and 1 of the files change places */
  EspStrokesFunc read_strokes; /* or NULL */
  gconstpointer user_data;
} EspSource;

EspSource *esp_source_new(void);
void esp_source_free(EspSource *source);

void esp_source_add(EspSource *source, const char *image, const char *mask);

/* Finds out what the masks' values mean, which must come before any is read. With `objects`, they
 * may be instance labels. */
gboolean esp_source_survey(EspSource *source, gboolean objects, const EspLoading *loading,
                           GError **error);

/* Whether the images have more than `pixels` between them, by their headers. */
gboolean esp_source_exceeds(const EspSource *source, guint64 pixels);

/* The mask with the strokes over it. `strokes` may be NULL; else it gets them, if there are any. */
EspImage *esp_source_read_mask(const EspSource *source, guint index, EspImage **strokes,
                               GError **error);

/* Refuses an image of another size than its mask's, which is given. */
EspImage *esp_source_read_image(const EspSource *source, guint index, guint width, guint height,
                                GError **error);

/* Gives that function's error if the image's header promises one, and else decodes nothing. */
gboolean esp_source_check_image(const EspSource *source, guint index, const EspImage *mask,
                                GError **error);

/* Swaps the background and class 1 in a mask that nothing else has seen yet. */
void esp_source_invert_mask(EspImage *mask);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspSource, esp_source_free)
