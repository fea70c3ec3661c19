/* What the tests share: scratch files, seeded pictures, a runner, and the optional real data. */
#pragma once

#include <string.h>

#include "graph/runner.h"
#include "image/image.h"

/* Takes the place of g_test_init(). */
void esp_test_init(int *argc, char ***argv);

/* A path in a folder that belongs to the running test case and is removed after it, as is the
 * string. The folders on the way to it exist. */
const char *esp_test_path(const char *relative);

/* Writes a file at esp_test_path(), and returns the path. A `size` of -1 means a string. */
const char *esp_test_write(const char *relative, const void *data, gssize size);
const char *esp_test_save(const char *relative, const EspImage *image);

/* Writes a TIFF of `count` pages at the whole `path`. */
typedef EspImage *(*EspTestPageFunc)(guint index, gpointer user_data, GError **error);
void esp_test_save_stack(guint count, EspTestPageFunc make_page, gpointer user_data,
                         const char *path);

/* These fail the test where they cannot read the file. */
char *esp_test_read(const char *path, gsize *size);
EspImage *esp_test_load(const char *path);

/* A picture of seeded noise, in the levels of a file of `depth` 8 or 16. */
EspImage *esp_test_noise(guint width, guint height, guint channels, guint depth, guint64 seed);

/* A label image from rows of digits that "/" parts, with "." for unlabelled: "010/2.2". */
EspImage *esp_test_labels(const char *rows, guint classes);

/* Sizes, channels and pixels are equal. */
void esp_assert_same_pixels(const EspImage *actual, const EspImage *expected);

/* The folders hold the same names and bytes, down to their hidden files and inner folders. */
void esp_assert_same_folder(const char *actual, const char *expected);

/* The chain is refused, with `part` in the message. */
void esp_assert_bad_chain(const char *chain, const char *part);

#define esp_assert_contains(text, part)                                                            \
  G_STMT_START {                                                                                   \
    const char *esp_text = (text);                                                                 \
    if (strstr(esp_text, part) == NULL)                                                            \
      g_error("%s: “%s” is not in “%s”", G_STRLOC, part, esp_text);                                \
  }                                                                                                \
  G_STMT_END

/* The default device, which is opened once and kept; and a new runner on it. */
EspDevice *esp_test_device(void);
EspRunner *esp_test_runner(void);

/* A path under ../shared/data, beside the checkout, which lasts as long as the test case; or NULL
 * if it is absent, and the case is then marked as skipped. */
const char *esp_test_shared_data(const char *relative);
