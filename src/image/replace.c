#include "image/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LONGEST_KEPT_NAME 120 /* bytes; some encrypted file systems allow only 143 */
#define MAX_ATTEMPTS 1000
#define COPY_BYTES 65536

static char *get_draft_path(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *name = g_path_get_basename(path);
  g_autofree char *digest = strlen(name) > LONGEST_KEPT_NAME
                                ? g_compute_checksum_for_string(G_CHECKSUM_MD5, name, -1)
                                : NULL;
  return g_strdup_printf("%s/.%s.part", folder, digest != NULL ? digest : name);
}

/* Waits for the draft's lock, and tells whether it still has its name then. A file system without
 * locks leaves simultaneous writers of one file unguarded. */
static gboolean lock_draft(int descriptor, const char *draft) {
  TEMP_FAILURE_RETRY(flock(descriptor, LOCK_EX));
  struct stat opened;
  struct stat named;
  return fstat(descriptor, &opened) == 0 && lstat(draft, &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

/* Waits for a living writer of the draft, or removes what a dead one left. */
static int clear_draft(const char *draft) {
  const int descriptor = open(draft, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  const gboolean abandoned = descriptor < 0 ? errno != ENOENT : lock_draft(descriptor, draft);
  const int code = abandoned && unlink(draft) != 0 && errno != ENOENT ? errno : 0;
  if (descriptor >= 0)
    close(descriptor);
  return code;
}

static int open_draft(const char *draft, int *descriptor) {
  for (guint attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    *descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (*descriptor < 0) {
      const int code = errno == EEXIST ? clear_draft(draft) : errno;
      if (code != 0)
        return code;
    } else if (lock_draft(*descriptor, draft)) {
      return 0;
    } else {
      close(*descriptor);
    }
  }
  return EBUSY;
}

int esp_write_all(int descriptor, const void *data, gsize size) {
  for (gsize done = 0; done < size;) {
    const gssize count =
        TEMP_FAILURE_RETRY(write(descriptor, (const char *)data + done, size - done));
    if (count <= 0)
      return count < 0 ? errno : ENOSPC;
    done += count;
  }
  return 0;
}

static int copy_stream(int descriptor, FILE *stream) {
  g_autofree char *buffer = g_malloc(COPY_BYTES);
  int code = 0;
  while (code == 0 && !feof(stream)) {
    const gsize count = fread(buffer, 1, COPY_BYTES, stream);
    code = ferror(stream) ? EIO : esp_write_all(descriptor, buffer, count);
  }
  return code;
}

static int fill_draft(int descriptor, const char *path, const void *data, gsize size,
                      FILE *stream) {
  struct stat old;
  const gboolean replaces = stat(path, &old) == 0;
  /* Not every file system has permissions. */
  if (replaces)
    fchmod(descriptor, old.st_mode & ACCESSPERMS);
  int code = esp_write_all(descriptor, data, size);
  if (code == 0 && stream != NULL)
    code = copy_stream(descriptor, stream);
  if (code != 0)
    return code;
  /* A power cut must not cost the old file. Where there is none, a wait would only slow batches. */
  if (replaces && TEMP_FAILURE_RETRY(fsync(descriptor)) != 0 && errno != EINVAL)
    return errno;
  /* NFS tells of a full disk on closing, but the lock must last until the rename. */
  const int twin = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  return twin >= 0 && close(twin) == 0 ? 0 : errno;
}

int esp_replace_file(const char *path, const void *data, gsize size, FILE *stream) {
  g_autofree char *draft = get_draft_path(path);
  int descriptor = -1;
  int code = open_draft(draft, &descriptor);
  if (code != 0)
    return code;
  code = fill_draft(descriptor, path, data, size, stream);
  if (code == 0 && rename(draft, path) != 0)
    code = errno;
  if (code != 0)
    unlink(draft);
  close(descriptor);
  return code;
}

int esp_remove_file(const char *path) {
  g_autofree char *draft = get_draft_path(path);
  clear_draft(draft);
  return unlink(path) == 0 ? 0 : errno;
}
