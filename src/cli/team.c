#include "cli/team.h"

#include <glib/gi18n.h>

#include "cli/progress.h"
#include "errors.h"

/* The best device and, if it is exact, every other that is. */
static gboolean choose_all(const GPtrArray *known, GPtrArray *chosen, GError **error) {
  const EspDeviceInfo *best = esp_device_choose(known, NULL, error);
  if (best == NULL)
    return FALSE;
  g_ptr_array_add(chosen, (gpointer)best);
  for (guint i = 0; best->exact && i < known->len; i++) {
    const EspDeviceInfo *info = known->pdata[i];
    if (info != best && info->exact && info->obstacle == NULL)
      g_ptr_array_add(chosen, (gpointer)info);
  }
  return TRUE;
}

static gboolean choose_listed(const GPtrArray *known, const char *list, GPtrArray *chosen,
                              GError **error) {
  g_auto(GStrv) choices = g_strsplit(list, ",", -1);
  for (char **choice = choices; *choice != NULL; choice++) {
    const EspDeviceInfo *info = esp_device_choose(known, g_strstrip(*choice), error);
    if (info == NULL)
      return g_error_matches(*error, ESP_ERROR, ESP_ERROR_VALUE) && esp_cli_blame_call(error);
    if (g_ptr_array_find(chosen, info, NULL))
      return esp_cli_wrong_call(error, _("--device names device %u twice"), info->index);
    if (!info->exact) {
      g_set_error(error, ESP_ERROR, ESP_ERROR_NO_DEVICE,
                  _("%s rounds in its own way, so it cannot share a search; use it alone"),
                  info->name);
      return FALSE;
    }
    g_ptr_array_add(chosen, (gpointer)info);
  }
  return TRUE;
}

EspRunner *esp_cli_open_team(const EspInvocation *invocation, EspTeam **team, GError **error) {
  const gboolean all = g_strcmp0(invocation->device, "all") == 0;
  if (!all && (invocation->device == NULL || strchr(invocation->device, ',') == NULL))
    return esp_cli_open_runner(invocation, error);
  g_autoptr(GPtrArray) known = esp_device_list(error);
  g_autoptr(GPtrArray) chosen = g_ptr_array_new();
  if (known == NULL || !(all ? choose_all(known, chosen, error)
                             : choose_listed(known, invocation->device, chosen, error)))
    return NULL;
  g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func((GDestroyNotify)esp_device_unref);
  for (guint i = 0; i < chosen->len; i++) {
    g_autofree char *choice =
        g_strdup_printf("%u", ((const EspDeviceInfo *)chosen->pdata[i])->index);
    EspDevice *device = esp_cli_open_device(&(EspInvocation){.device = choice}, error);
    if (device == NULL)
      return NULL;
    g_ptr_array_add(devices, device);
  }
  g_autoptr(EspDevice) first = g_ptr_array_steal_index(devices, 0);
  if (devices->len > 0)
    *team = esp_team_new(devices, error);
  return devices->len == 0 || *team != NULL ? esp_runner_new(first, error) : NULL;
}

void esp_cli_report_team(const EspTeam *team) {
  for (guint i = 0; team != NULL && i < esp_team_count_members(team); i++) {
    const EspTeamMember member = esp_team_get_member(team, i);
    if (member.fault != NULL)
      esp_progress_say(_("The search went on without %s: %s"),
                       esp_device_get_info(member.device)->name, member.fault->message);
  }
}

void esp_cli_add_team(EspJson *json, const EspTeam *team) {
  esp_json_begin_list(json, "further_devices");
  for (guint i = 0; team != NULL && i < esp_team_count_members(team); i++) {
    const EspTeamMember member = esp_team_get_member(team, i);
    esp_json_begin_object(json, NULL);
    esp_cli_name_device(json, member.device);
    esp_json_add_count(json, "candidates", member.candidates);
    esp_json_end(json);
  }
  esp_json_end(json);
}
