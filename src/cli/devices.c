#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/layout.h"
#include "errors.h"

static void add_device(EspJson *json, const EspDeviceInfo *info, gboolean chosen) {
  esp_json_begin_object(json, NULL);
  esp_json_add_count(json, "index", info->index);
  esp_json_add_text(json, "name", info->name);
  esp_json_add_text(json, "type", esp_device_type_name(info->type));
  esp_json_add_flag(json, "chosen", chosen);
  esp_json_add_text(json, "vendor", info->vendor);
  esp_json_add_text(json, "platform", info->platform);
  esp_json_add_text(json, "driver", info->driver);
  esp_json_add_count(json, "compute_units", info->compute_units);
  esp_json_add_count(json, "clock_mhz", info->clock_mhz);
  esp_json_add_count(json, "memory", info->memory);
  esp_json_add_count(json, "largest_buffer", info->largest_buffer);
  esp_json_add_count(json, "local_memory", info->local_memory);
  esp_json_add_count(json, "max_work_group_size", info->max_work_group_size);
  esp_json_begin_list(json, "max_work_item_sizes");
  for (gsize i = 0; i < G_N_ELEMENTS(info->max_work_item_sizes); i++)
    esp_json_add_count(json, NULL, info->max_work_item_sizes[i]);
  esp_json_end(json);
  esp_json_add_flag(json, "exact", info->exact);
  esp_json_add_text(json, "obstacle", info->obstacle);
  esp_json_end(json);
}

static void print_device(const EspDeviceInfo *info, gboolean chosen) {
  g_autofree char *memory = g_format_size_full(info->memory, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *buffer = g_format_size_full(info->largest_buffer, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *local = g_format_size_full(info->local_memory, G_FORMAT_SIZE_IEC_UNITS);
  g_print("%u: %s (%s)%s\n", info->index, info->name, esp_device_type_name(info->type),
          chosen ? _(", chosen") : "");
  g_autoptr(GString) fields = g_string_new(NULL);
  g_string_append_printf(fields, _("   Driver:         %s %s\n"), info->platform, info->driver);
  g_string_append_printf(fields, _("   Compute units:  %u at %u MHz\n"), info->compute_units,
                         info->clock_mhz);
  g_string_append_printf(fields, _("   Memory:         %s; largest buffer %s; local %s\n"), memory,
                         buffer, local);
  g_string_append_printf(fields,
                         ngettext("   Work-group:     up to %zu item, within %zu×%zu×%zu\n",
                                  "   Work-group:     up to %zu items, within %zu×%zu×%zu\n",
                                  info->max_work_group_size),
                         info->max_work_group_size, info->max_work_item_sizes[0],
                         info->max_work_item_sizes[1], info->max_work_item_sizes[2]);
  esp_layout_print_fields(fields->str);
  if (!info->exact)
    g_print(
        _("   It rounds in its own way, so results may differ slightly from other devices'.\n"));
  if (info->obstacle != NULL)
    g_print(_("   Cannot be used: %s\n"), info->obstacle);
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  g_autoptr(GPtrArray) devices = esp_device_list(error);
  if (devices == NULL)
    return FALSE;
  const char *choice =
      invocation->device != NULL ? invocation->device : g_getenv("ESPALIER_DEVICE");
  g_autoptr(GError) failure = NULL;
  const EspDeviceInfo *chosen = esp_device_choose(devices, choice, &failure);
  /* Without --device, the list is wanted most of all when no device can be used. */
  if (chosen == NULL && invocation->device != NULL) {
    if (g_error_matches(failure, ESP_ERROR, ESP_ERROR_VALUE))
      esp_cli_blame_call(&failure);
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_list(json, NULL);
  for (guint i = 0; i < devices->len; i++) {
    const EspDeviceInfo *info = devices->pdata[i];
    const gboolean is_chosen = chosen != NULL && chosen->index == info->index;
    if (invocation->json)
      add_device(json, info, is_chosen);
    else
      print_device(info, is_chosen);
  }
  if (invocation->json)
    esp_json_print(json);
  return TRUE;
}

const EspCommand esp_command_devices = {
    .name = "devices",
    .summary = N_("List the OpenCL devices, and say which is chosen"),
    .details = N_("The best GPU is chosen, or else a CPU device. --device, or the variable\n"
                  "ESPALIER_DEVICE, chooses another.\n"),
    .run = run,
};
