#include <glib/gstdio.h>
#include <sched.h>
#include <unistd.h>

#include "device/program.h"
#include "device/queue.h"
#include "errors.h"
#include "support.h"
#include "threads.h"

static EspDeviceInfo cpu = {.index = 0,
                            .type = ESP_DEVICE_CPU,
                            .compute_units = 64,
                            .clock_mhz = 4000,
                            .shares_memory = TRUE};
static EspDeviceInfo integrated = {.index = 1,
                                   .type = ESP_DEVICE_GPU,
                                   .compute_units = 96,
                                   .clock_mhz = 1400,
                                   .shares_memory = TRUE};
static EspDeviceInfo small = {
    .index = 2, .type = ESP_DEVICE_GPU, .compute_units = 14, .clock_mhz = 1500};
static EspDeviceInfo large = {
    .index = 3, .type = ESP_DEVICE_GPU, .compute_units = 80, .clock_mhz = 1500};

static GPtrArray *list_of(EspDeviceInfo *const *infos) {
  GPtrArray *devices = g_ptr_array_new();
  for (; *infos != NULL; infos++) {
    (*infos)->name = (char *)"Example";
    g_ptr_array_add(devices, *infos);
  }
  return devices;
}

static void test_choice(void) {
  g_autoptr(GPtrArray) all = list_of((EspDeviceInfo *[]){&cpu, &integrated, &small, &large, NULL});
  g_assert_true(esp_device_choose(all, NULL, NULL) == &large);
  g_assert_true(esp_device_choose(all, "gpu", NULL) == &large);
  g_assert_true(esp_device_choose(all, "cpu", NULL) == &cpu);
  g_assert_true(esp_device_choose(all, "1", NULL) == &integrated);

  g_autoptr(GPtrArray) laptop = list_of((EspDeviceInfo *[]){&cpu, &integrated, &small, NULL});
  g_assert_true(esp_device_choose(laptop, NULL, NULL) == &small);
}

static void test_fallback(void) {
  EspDeviceInfo old = large;
  old.obstacle = (char *)"it is too old";
  g_autoptr(GPtrArray) devices = list_of((EspDeviceInfo *[]){&cpu, &old, NULL});
  g_assert_true(esp_device_choose(devices, NULL, NULL) == &cpu);

  g_autoptr(GError) error = NULL;
  g_assert_null(esp_device_choose(devices, "gpu", &error));
  esp_assert_contains(error->message, "it is too old");
  g_clear_error(&error);
  g_assert_null(esp_device_choose(devices, "7", &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_NO_DEVICE);
  g_clear_error(&error);
  g_assert_null(esp_device_choose(devices, "fast", &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_VALUE);
}

static void build_with_cache(EspDevice *device) {
  g_autoptr(GError) error = NULL;
  cl_program program = esp_program_build(device, "graph/basics.cl", TRUE, &error);
  g_assert_no_error(error);
  cl_kernel kernel = clCreateKernel(program, "luma", NULL);
  g_assert_nonnull(kernel);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
}

static guint64 get_inode(const char *path) {
  GStatBuf status;
  g_assert_cmpint(g_stat(path, &status), ==, 0);
  return status.st_ino;
}

/* The damaged file is replaced, and the next build uses the new one. */
static void assert_heals(EspDevice *device, const char *path, const char *damaged, gsize size) {
  g_assert_true(g_file_set_contents(path, damaged, (gssize)size, NULL));
  const guint64 before = get_inode(path);
  build_with_cache(device);
  const guint64 after = get_inode(path);
  g_assert_cmpuint(after, !=, before);
  build_with_cache(device);
  g_assert_cmpuint(get_inode(path), ==, after);
}

static void test_binary_cache(void) {
  if (!g_test_subprocess()) {
    /* GLib reads the cache folder once in a process. */
    g_autofree char *before = g_strdup(g_get_user_cache_dir());
    g_setenv("XDG_CACHE_HOME", esp_test_path("cache"), TRUE);
    g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
    g_setenv("XDG_CACHE_HOME", before, TRUE);
    g_test_trap_assert_passed();
    return;
  }
  g_autoptr(EspDevice) device = esp_device_open(NULL, NULL);
  build_with_cache(device);
  g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "espalier", "kernels", NULL);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  g_autofree char *path = g_build_filename(folder, g_dir_read_name(dir), NULL);
  g_assert_null(g_dir_read_name(dir));

  /* A file is only ever replaced whole, so the same inode means that it was used. */
  const guint64 inode = get_inode(path);
  build_with_cache(device);
  g_assert_cmpuint(get_inode(path), ==, inode);

  gsize size = 0;
  g_autofree char *binary = esp_test_read(path, &size);
  assert_heals(device, path, binary, 0);
  assert_heals(device, path, binary, size / 2);
  binary[size / 2] ^= 1;
  assert_heals(device, path, binary, size);

  /* Whole, but of no use to the driver. */
  static const char stranger[] = "This is the binary of a driver that has been replaced since.";
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, stranger, -1);
  g_autofree char *foreign = g_strconcat(digest, stranger, NULL);
  assert_heals(device, path, foreign, strlen(foreign));
}

/* Through the pinned memory and past it, with more rows than it holds at once. */
static void test_transfers(gconstpointer geometry) {
  static const EspRows cases[] = {
      {.offset = 16, .width = 1, .height = 1, .pitch = 16},
      {.offset = 48, .width = 37, .height = 21, .pitch = 48},
      {.offset = 32, .width = 2001, .height = 2500, .pitch = 2016},
      {.offset = 0, .width = 2200000, .height = 2, .pitch = 2200016},
  };
  g_setenv("ESPALIER_GEOMETRY", geometry, TRUE);
  g_autoptr(EspDevice) device = esp_device_open(NULL, NULL);
  g_unsetenv("ESPALIER_GEOMETRY");
  g_autoptr(EspQueue) queue = esp_queue_new(device, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    EspRows rows = cases[i];
    const gsize words = rows.offset + rows.pitch * rows.height;
    rows.buffer = clCreateBuffer(esp_device_get_context(device), 0, words * 4, NULL, NULL);
    g_autoptr(EspImage) sent = esp_test_noise((guint)rows.width, (guint)rows.height, 1, 16, i);
    g_assert_true(esp_queue_write(queue, rows, sent->pixels, NULL));

    g_autofree float *raw = g_new(float, words);
    clEnqueueReadBuffer(esp_queue_get_handle(queue), rows.buffer, CL_TRUE, 0, words * 4, raw, 0,
                        NULL, NULL);
    for (gsize y = 0; y < rows.height; y++)
      g_assert_cmpmem(raw + rows.offset + y * rows.pitch, rows.width * 4,
                      sent->pixels + y * rows.width, rows.width * 4);

    g_autoptr(EspImage) back = esp_image_new(sent->width, sent->height, 1);
    g_assert_true(esp_queue_read(queue, rows, back->pixels, NULL));
    esp_assert_same_pixels(back, sent);
    clReleaseMemObject(rows.buffer);
  }
}

/* In a process of its own, since it changes the environment and the affinity. */
static void test_pinning(void) {
  if (!g_test_subprocess()) {
    g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
    g_test_trap_assert_passed();
    return;
  }
  g_setenv("POCL_AFFINITY", "0", TRUE);
  esp_pin_driver_threads();
  g_assert_cmpstr(g_getenv("POCL_AFFINITY"), ==, "0");

  g_unsetenv("POCL_AFFINITY");
  g_setenv("POCL_MAX_PTHREAD_COUNT", "1", TRUE);
  esp_pin_driver_threads();
  g_assert_null(g_getenv("POCL_AFFINITY"));

  g_unsetenv("POCL_MAX_PTHREAD_COUNT");
  cpu_set_t one = {0};
  CPU_SET(sched_getcpu(), &one);
  g_assert_no_errno(sched_setaffinity(0, sizeof one, &one));
  esp_pin_driver_threads();
  g_assert_cmpint(g_getenv("POCL_AFFINITY") != NULL, ==, sysconf(_SC_NPROCESSORS_CONF) == 1);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/device/choice", test_choice);
  g_test_add_func("/device/fallback", test_fallback);
  g_test_add_func("/device/binary-cache", test_binary_cache);
  g_test_add_data_func("/device/transfers/direct", "cpu", test_transfers);
  g_test_add_data_func("/device/transfers/pinned", "gpu", test_transfers);
  g_test_add_func("/device/pinning", test_pinning);
  return g_test_run();
}
