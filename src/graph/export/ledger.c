#include "graph/export/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "image/files.h"
#include "image/pages.h"
#include "image/replace.h"

#define FILE_NAME ".espalier-ledger"
#define DIGEST_LENGTH 32 /* MD5 guards against accidents only, and is GLib's fastest */
#define HEAD_LENGTH (2 * (DIGEST_LENGTH + 1))
#define READ_BYTES 65536
#define UNESCAPED " ,#"

typedef struct Place Place;

/* Where a record is. */
struct Place {
  char key[DIGEST_LENGTH + 1];
  const char *path;
  off_t offset;
  Place *older; /* another with this key, or NULL */
};

struct EspLedger {
  const EspExport *export;
  GPtrArray *paths;   /* of the files that were read */
  GHashTable *places; /* key to Place */
  char *path;         /* of this shard's file */
  off_t kept;         /* its bytes that are worth keeping */
  int descriptor;     /* -1 until the first record */

  GMutex lock;        /* guards the two below, which spare the pages of a file from rereading it */
  char *stack;        /* the last file of pages */
  char *stack_digest; /* NULL if it could not be read */
};

static void free_place(gpointer data) {
  for (Place *place = data, *older = NULL; place != NULL; place = older) {
    older = place->older;
    g_free(place);
  }
}

static void add_place(EspLedger *ledger, const char *key, const char *path, off_t offset) {
  Place *place = g_new0(Place, 1);
  memcpy(place->key, key, DIGEST_LENGTH);
  place->path = path;
  place->offset = offset;
  g_hash_table_steal_extended(ledger->places, place->key, NULL, (gpointer *)&place->older);
  g_hash_table_insert(ledger->places, place->key, place);
}

/* Returns the end of the last whole line of this recipe. */
static off_t read_places(EspLedger *ledger, const char *path) {
  FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_fopen(path, "rbe") : NULL;
  if (file == NULL)
    return 0;
  char *line = NULL;
  size_t capacity = 0;
  off_t end = 0;
  for (off_t offset = 0, length = 0; (length = getline(&line, &capacity, file)) > 0;
       offset += length) {
    if (length > HEAD_LENGTH && line[length - 1] == '\n' &&
        g_str_has_prefix(line, ledger->export->recipe)) {
      add_place(ledger, line + DIGEST_LENGTH + 1, path, offset + HEAD_LENGTH);
      end = offset + length;
    }
  }
  free(line);
  fclose(file);
  return end;
}

static void read_folder(EspLedger *ledger) {
  g_autoptr(GDir) folder = g_dir_open(ledger->export->folder, 0, NULL);
  for (const char *name = NULL; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
    if (!g_str_has_prefix(name, FILE_NAME))
      continue;
    char *path = g_build_filename(ledger->export->folder, name, NULL);
    g_ptr_array_add(ledger->paths, path);
    const off_t end = read_places(ledger, path);
    if (g_str_equal(path, ledger->path))
      ledger->kept = end;
  }
}

EspLedger *esp_ledger_new(const EspExport *export) {
  EspLedger *ledger = g_new0(EspLedger, 1);
  g_autofree char *name = g_strconcat(FILE_NAME, export->shard_suffix, NULL);
  ledger->export = export;
  ledger->paths = g_ptr_array_new_with_free_func(g_free);
  ledger->places = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_place);
  ledger->path = g_build_filename(export->folder, name, NULL);
  ledger->descriptor = -1;
  g_mutex_init(&ledger->lock);
  if (export->options.resume)
    read_folder(ledger);
  return ledger;
}

void esp_ledger_free(EspLedger *ledger) {
  if (ledger->descriptor >= 0)
    close(ledger->descriptor);
  g_hash_table_unref(ledger->places);
  g_ptr_array_unref(ledger->paths);
  g_free(ledger->path);
  g_free(ledger->stack);
  g_free(ledger->stack_digest);
  g_mutex_clear(&ledger->lock);
  g_free(ledger);
}

static char *digest_file(const char *path, GCancellable *cancellable) {
  FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_fopen(path, "rbe") : NULL;
  if (file == NULL)
    return NULL;
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
  g_autofree guchar *buffer = g_malloc(READ_BYTES);
  while (!feof(file) && !ferror(file) && !g_cancellable_is_cancelled(cancellable))
    g_checksum_update(checksum, buffer, (gssize)fread(buffer, 1, READ_BYTES, file));
  const gboolean whole = feof(file);
  fclose(file);
  return whole ? g_strdup(g_checksum_get_string(checksum)) : NULL;
}

static char *digest_stack(EspLedger *ledger, const char *file, GCancellable *cancellable) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&ledger->lock);
  if (g_strcmp0(ledger->stack, file) != 0) {
    g_free(ledger->stack);
    g_free(ledger->stack_digest);
    ledger->stack = g_strdup(file);
    ledger->stack_digest = digest_file(file, cancellable);
  }
  return g_strdup(ledger->stack_digest);
}

char *esp_ledger_identify(EspLedger *ledger, const char *input, GCancellable *cancellable) {
  guint page = 0;
  g_autofree char *file = esp_pages_split(input, &page);
  g_autofree char *digest =
      page > 0 ? digest_stack(ledger, file, cancellable) : digest_file(file, cancellable);
  if (digest == NULL)
    return NULL;
  g_autofree char *name = g_path_get_basename(input);
  g_autofree char *text = g_strconcat(digest, name, NULL);
  return g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
}

/* A record's text follows its own digest, since another export may have rewritten the file. */
static char *digest_record(const EspLedger *ledger, const char *key, const char *text) {
  g_autofree char *all = g_strconcat(ledger->export->recipe, key, text, NULL);
  return g_compute_checksum_for_string(G_CHECKSUM_MD5, all, -1);
}

static char *format_record(const EspRecord *record) {
  GString *text = g_string_new(NULL);
  const GStrv lists[] = {record->digests, record->rows, record->numbers};
  for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
    for (char **field = lists[i]; *field != NULL; field++)
      g_string_append_c(g_string_append_uri_escaped(text, *field, UNESCAPED, FALSE), ';');
  return g_string_free(text, FALSE);
}

/* Reads `count` fields, and moves `text` past them. */
static gboolean parse_list(const char **text, guint count, GStrv *list) {
  *list = g_new0(char *, count + 1);
  for (guint i = 0; i < count; i++) {
    const char *end = strchr(*text, ';');
    (*list)[i] = end != NULL ? g_uri_unescape_segment(*text, end, NULL) : NULL;
    if ((*list)[i] == NULL)
      return FALSE;
    *text = end + 1;
  }
  return TRUE;
}

static gboolean parse_record(const EspExport *export, const char *text, EspRecord *record) {
  return parse_list(&text, export->images->len, &record->digests) &&
         parse_list(&text, export->sheets->len, &record->rows) &&
         parse_list(&text, export->numbers->len, &record->numbers) && *text == '\0';
}

static gboolean read_record(const EspLedger *ledger, const Place *place, EspRecord *record) {
  FILE *file = g_fopen(place->path, "rbe");
  if (file == NULL)
    return FALSE;
  char *line = NULL;
  gboolean whole = FALSE;
  if (fseeko(file, place->offset, SEEK_SET) == 0 && getline(&line, &(size_t){0}, file) > 0 &&
      strlen(g_strchomp(line)) > DIGEST_LENGTH) {
    const char *text = line + DIGEST_LENGTH + 1;
    g_autofree char *digest = digest_record(ledger, place->key, text);
    whole = g_str_has_prefix(line, digest) && parse_record(ledger->export, text, record);
  }
  free(line);
  fclose(file);
  return whole;
}

static gboolean still_holds(const EspRecord *record, const char *const *paths,
                            GCancellable *cancellable) {
  gboolean holds = TRUE;
  for (guint i = 0; holds && paths[i] != NULL; i++) {
    g_autofree char *digest = digest_file(paths[i], cancellable);
    holds = g_strcmp0(digest, record->digests[i]) == 0;
  }
  return holds;
}

gboolean esp_ledger_recall(const EspLedger *ledger, const char *key, const char *const *paths,
                           EspRecord *record, GCancellable *cancellable) {
  const Place *place = key != NULL ? g_hash_table_lookup(ledger->places, key) : NULL;
  for (; place != NULL; place = place->older) {
    if (read_record(ledger, place, record) && still_holds(record, paths, cancellable))
      return TRUE;
    esp_record_clear(record);
  }
  return FALSE;
}

/* Drops a line that a kill cut short, and the lines of an export that is not being resumed. */
static int open_for_appending(EspLedger *ledger) {
  if (ledger->kept == 0)
    g_unlink(ledger->path);
  ledger->descriptor =
      open(ledger->path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (ledger->descriptor < 0)
    return errno;
  return ledger->kept == 0 || ftruncate(ledger->descriptor, ledger->kept) == 0 ? 0 : errno;
}

gboolean esp_ledger_append(EspLedger *ledger, const char *key, const EspRecord *record,
                           GError **error) {
  g_autofree char *text = format_record(record);
  g_autofree char *digest = digest_record(ledger, key, text);
  g_autofree char *line =
      g_strdup_printf("%s %s %s %s\n", ledger->export->recipe, key, digest, text);
  int code = ledger->descriptor < 0 ? open_for_appending(ledger) : 0;
  if (code == 0)
    code = esp_write_all(ledger->descriptor, line, strlen(line));
  return code == 0 || esp_files_fail_to_write(ledger->path, code, error);
}
