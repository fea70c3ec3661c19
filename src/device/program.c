#include "device/program.h"

#include <gio/gio.h>
#include <glib/gi18n-lib.h>

#include "device/status.h"
#include "errors.h"

#define DIGEST_LENGTH 64 /* of SHA-256, in hexadecimal */

GResource *esp_kernels_get_resource(void);

/* Appends an embedded file, with each file that it includes in its place, once. A driver can only
 * include from the disk, and the cache's key must cover the included text too. */
static gboolean append_source(GString *source, const char *name, GHashTable *seen, GError **error) {
  static const char directive[] = "#include \"";
  if (!g_hash_table_add(seen, g_strdup(name)))
    return TRUE;
  g_autofree char *path = g_strconcat("/org/espalier/cl/", name, NULL);
  g_autoptr(GBytes) bytes =
      g_resource_lookup_data(esp_kernels_get_resource(), path, G_RESOURCE_LOOKUP_FLAGS_NONE, error);
  if (bytes == NULL)
    return FALSE;
  g_auto(GStrv) lines = g_strsplit(g_bytes_get_data(bytes, NULL), "\n", -1);
  g_string_append_printf(source, "#line 1 \"%s\"\n", name);
  for (guint i = 0; lines[i] != NULL; i++) {
    if (g_str_has_prefix(lines[i], directive)) {
      char *included = g_strdelimit(lines[i] + strlen(directive), "\"", '\0');
      if (!append_source(source, included, seen, error))
        return FALSE;
      g_string_append_printf(source, "#line %u \"%s\"\n", i + 2, name);
    } else {
      g_string_append_printf(source, "%s\n", g_str_equal(lines[i], "#pragma once") ? "" : lines[i]);
    }
  }
  return TRUE;
}

char *esp_program_get_source(const char *name, GError **error) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  GString *source = g_string_new(NULL);
  return g_string_free(source, !append_source(source, name, seen, error));
}

char *esp_program_get_options(const EspDevice *device) {
  const EspGeometry *geometry = esp_device_get_geometry(device);
  /* -w: some drivers print the number of warnings on the standard error. */
  return g_strdup_printf(
      "-cl-std=CL1.2 -w%s -DLANES=%u -DGROUP_WIDTH=%u -DGROUP_HEIGHT=%u -DBAND_HEIGHT=%u "
      "-DTILE_WIDTH=%u -DTILE_HEIGHT=%u -DROWS_PER_GROUP=%u",
      esp_device_get_info(device)->exact ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
      geometry->lanes, geometry->group_width, geometry->group_height, geometry->band_height,
      geometry->tile_width, geometry->tile_height, geometry->rows_per_group);
}

char *esp_program_get_cache_path(const EspDeviceInfo *info, const char *source,
                                 const char *options) {
  g_autofree char *key =
      g_strjoin("\n", info->platform, info->name, info->driver, options, source, NULL);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
  return g_build_filename(g_get_user_cache_dir(), "espalier", "kernels", digest, NULL);
}

/* A cache file is a digest and then the binary: drivers crash on a damaged one. */
static cl_program load_binary(const EspDevice *device, const char *path, const char *options) {
  g_autofree char *contents = NULL;
  gsize length = 0;
  if (!g_file_get_contents(path, &contents, &length, NULL) || length <= DIGEST_LENGTH)
    return NULL;
  const guchar *binary = (const guchar *)contents + DIGEST_LENGTH;
  const size_t size = length - DIGEST_LENGTH;
  g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, binary, size);
  if (memcmp(digest, contents, DIGEST_LENGTH) != 0)
    return NULL;

  const cl_device_id *id = &esp_device_get_info(device)->id;
  cl_program program =
      clCreateProgramWithBinary(esp_device_get_context(device), 1, id, &size, &binary, NULL, NULL);
  if (program != NULL && clBuildProgram(program, 1, id, options, NULL, NULL) != CL_SUCCESS)
    g_clear_pointer(&program, clReleaseProgram);
  return program;
}

/* A cache that cannot be written only costs time, so failures are not reported. */
static void save_binary(cl_program program, const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  size_t size = 0;
  if (g_mkdir_with_parents(folder, 0700) != 0 ||
      clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS)
    return;
  g_autofree char *contents = g_malloc(DIGEST_LENGTH + size);
  guchar *binary = (guchar *)contents + DIGEST_LENGTH;
  if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) != CL_SUCCESS)
    return;
  g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, binary, size);
  memcpy(contents, digest, DIGEST_LENGTH);
  g_file_set_contents(path, contents, (gssize)(DIGEST_LENGTH + size), NULL);
}

char *esp_program_get_log(const EspDevice *device, cl_program program) {
  cl_device_id id = esp_device_get_info(device)->id;
  size_t size = 0;
  clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  g_autofree char *log = g_malloc0(size + 1);
  clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return g_strstrip(g_utf8_make_valid(log, -1));
}

cl_program esp_program_compile(const EspDevice *device, const char *name, const char *source,
                               const char *options, GError **error) {
  const EspDeviceInfo *info = esp_device_get_info(device);
  cl_int status = CL_SUCCESS;
  cl_program program =
      clCreateProgramWithSource(esp_device_get_context(device), 1, &source, NULL, &status);
  if (!esp_cl_check(status, "clCreateProgramWithSource", error))
    return NULL;
  status = clBuildProgram(program, 1, &info->id, options, NULL, NULL);
  if (status == CL_SUCCESS)
    return program;

  g_autofree char *readable = esp_program_get_log(device, program);
  g_set_error(error, ESP_ERROR, ESP_ERROR_DEVICE,
              _("The driver could not build the kernels of %s (OpenCL error %d).%s%s"), name,
              status, *readable != '\0' ? "\n" : "", readable);
  clReleaseProgram(program);
  return NULL;
}

cl_program esp_program_build(const EspDevice *device, const char *name, gboolean use_cache,
                             GError **error) {
  g_autofree char *source = esp_program_get_source(name, error);
  if (source == NULL)
    return NULL;
  g_autofree char *options = esp_program_get_options(device);
  g_autofree char *path = esp_program_get_cache_path(esp_device_get_info(device), source, options);

  const gint64 start = g_get_monotonic_time();
  cl_program program = use_cache ? load_binary(device, path, options) : NULL;
  const gboolean cached = program != NULL;
  if (!cached)
    program = esp_program_compile(device, name, source, options, error);
  if (use_cache && !cached && program != NULL)
    save_binary(program, path);
  g_debug("%s: %s in %d ms", name, cached ? "loaded" : "built",
          (int)((g_get_monotonic_time() - start) / 1000));
  return program;
}
