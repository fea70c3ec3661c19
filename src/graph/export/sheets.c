#include "graph/export/sheets.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "image/files.h"
#include "image/replace.h"

struct EspSheets {
  const EspExport *export;
  GPtrArray *spools; /* of FILE; empty until the first input */
};

static void close_spool(gpointer spool) {
  fclose(spool);
}

EspSheets *esp_sheets_new(const EspExport *export) {
  EspSheets *sheets = g_new(EspSheets, 1);
  *sheets = (EspSheets){export, g_ptr_array_new_with_free_func(close_spool)};
  return sheets;
}

void esp_sheets_free(EspSheets *sheets) {
  g_ptr_array_unref(sheets->spools);
  g_free(sheets);
}

static int add_spool(EspSheets *sheets) {
  const char *folder = sheets->export->folder;
  int descriptor = open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);
  if (descriptor < 0) {
    g_autofree char *path = g_build_filename(folder, ".rows-XXXXXX", NULL);
    descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (descriptor < 0)
      return errno;
    g_unlink(path);
  }
  FILE *spool = fdopen(descriptor, "rb");
  if (spool == NULL) {
    close(descriptor);
    return ENOMEM;
  }
  g_ptr_array_add(sheets->spools, spool);
  return 0;
}

static gboolean fail(const EspSheets *sheets, guint sheet, int code, GError **error) {
  g_autofree char *path = esp_export_get_sheet_path(sheets->export, sheet);
  return esp_files_fail_to_write(path, code, error);
}

static const char *skip_headings(const char *rows) {
  const char *end = strchr(rows, '\n');
  return end != NULL ? end + 1 : "";
}

gboolean esp_sheets_append(EspSheets *sheets, const EspRecord *record, GError **error) {
  for (guint i = 0; record->rows[i] != NULL; i++) {
    const gboolean first = i == sheets->spools->len;
    const char *rows = first ? record->rows[i] : skip_headings(record->rows[i]);
    int code = first ? add_spool(sheets) : 0;
    if (code == 0)
      code = esp_write_all(fileno(sheets->spools->pdata[i]), rows, strlen(rows));
    if (code != 0)
      return fail(sheets, i, code, error);
  }
  return TRUE;
}

gboolean esp_sheets_write(EspSheets *sheets, gboolean replace, GError **error) {
  for (guint i = 0; i < sheets->spools->len; i++) {
    g_autofree char *path = esp_export_get_sheet_path(sheets->export, i);
    if (!replace && g_file_test(path, G_FILE_TEST_EXISTS))
      continue;
    FILE *spool = sheets->spools->pdata[i];
    const int code =
        fseek(spool, 0, SEEK_SET) == 0 ? esp_replace_file(path, NULL, 0, spool) : errno;
    if (code != 0)
      return fail(sheets, i, code, error);
  }
  return TRUE;
}
