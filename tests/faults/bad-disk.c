/* Preloaded, this spoils the disk under every folder named "out". $ESPALIER_TEST_DISK says how:
 *
 *   full:N    the Nth write there stores half its bytes, and all later ones find the disk full
 *   kill:N    the Nth write stores half its bytes, and the process is killed
 *   stop:N    the Nth write brings a Ctrl-C, and the later ones are slow
 *   caseless  access() ignores the case of the letter after a leading dot */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MODE_LENGTH 5
#define SLOW_MICROSECONDS 50000

static bool is_mode(const char *mode) {
  const char *setting = getenv("ESPALIER_TEST_DISK");
  return setting != NULL && strncmp(setting, mode, MODE_LENGTH) == 0;
}

static bool is_spoilt(int descriptor) {
  char entry[64];
  char target[PATH_MAX] = "";
  snprintf(entry, sizeof entry, "/proc/self/fd/%d", descriptor);
  return readlink(entry, target, sizeof target - 1) > 0 && strstr(target, "/out/") != NULL;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
ssize_t write(int descriptor, const void *data, size_t size) {
  static atomic_long writes;
  ssize_t (*real)(int, const void *, size_t) = dlsym(RTLD_NEXT, "write");
  const char *setting = getenv("ESPALIER_TEST_DISK");
  if (setting == NULL || strchr(setting, ':') == NULL || !is_spoilt(descriptor))
    return real(descriptor, data, size);
  const long past = ++writes - strtol(setting + MODE_LENGTH, NULL, 10);
  if (past >= 0 && is_mode("stop:")) {
    if (past == 0)
      kill(getpid(), SIGINT);
    usleep(SLOW_MICROSECONDS);
    return real(descriptor, data, size);
  }
  if (past > 0) {
    errno = ENOSPC;
    return -1;
  }
  const ssize_t count = real(descriptor, data, past == 0 ? size / 2 : size);
  if (past == 0 && is_mode("kill:"))
    kill(getpid(), SIGKILL);
  return count;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): likewise */
int access(const char *path, int mode) {
  int (*real)(const char *, int) = dlsym(RTLD_NEXT, "access");
  char folded[PATH_MAX];
  snprintf(folded, sizeof folded, "%s", path);
  char *name = strrchr(folded, '/');
  if (is_mode("caseless") && name != NULL && name[1] == '.' && name[2] >= 'A' && name[2] <= 'Z')
    name[2] += 'a' - 'A';
  return real(folded, mode);
}
