/* Reading a set of masks. The input is up to three image files, with "<NEXT>" between them. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "image/mask.h"

#define MOST_FILES 3
#define DIVIDER "<NEXT>"

static void check_labels(const EspImage *mask) {
  g_assert_true(mask->classes >= 2 && mask->classes <= ESP_MAX_CLASSES);
  for (gsize i = 0; i < esp_image_area(mask); i++)
    g_assert_true(mask->pixels[i] == ESP_UNLABELLED ||
                  (mask->pixels[i] >= 0 && mask->pixels[i] < (float)mask->classes));
}

gboolean esp_fuzz(const guint8 *data, gsize size) {
  g_auto(GStrv) paths = g_new0(char *, MOST_FILES + 1);
  int descriptors[MOST_FILES];
  guint count = 0;
  for (gsize at = 0; at < size && count < MOST_FILES; count++) {
    const guint8 *divider = memmem(data + at, size - at, DIVIDER, strlen(DIVIDER));
    const gsize length = divider != NULL ? (gsize)(divider - data) - at : size - at;
    descriptors[count] = memfd_create("mask", MFD_CLOEXEC);
    g_assert_cmpint(write(descriptors[count], data + at, length), ==, (gssize)length);
    paths[count] = g_strdup_printf("/proc/self/fd/%d", descriptors[count]);
    at += length + strlen(DIVIDER);
  }
  g_autoptr(GError) error = NULL;
  g_autofree char *reading = NULL;
  g_autoptr(GPtrArray) masks = esp_masks_load((const char *const *)paths, &reading, &error);
  for (guint i = 0; i < count; i++)
    close(descriptors[i]);
  if (!esp_fuzz_check_outcome(masks, error))
    return FALSE;
  g_assert_cmpuint(masks->len, ==, count);
  for (guint i = 0; i < count; i++)
    check_labels(masks->pdata[i]);
  return TRUE;
}
