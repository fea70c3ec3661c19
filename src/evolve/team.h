/* Spreading a generation over several devices.
 *
 * Steps are pure and begin with images on the host, so any exact device gives the same bits for any
 * of them. Who scores which candidate can therefore follow the devices' speeds without changing a
 * result. A team holds the further devices; the search's own runner leads it. */
#pragma once

#include "graph/runner.h"

typedef struct EspTeam EspTeam;

/* The steps of a generation's candidates, each with a destination as for esp_runner_fetch(). */
typedef struct {
  const EspStep *const *steps;
  void *const *destinations;
  guint candidates;
  guint steps_each;           /* which follow each other, and stay on one device */
  const EspStep *const *kept; /* what every device computes first, to keep it cached */
  guint kept_count;
} EspGeneration;

typedef struct {
  EspDevice *device;
  guint64 candidates;  /* scored so far */
  const GError *fault; /* why it has left the team, or NULL */
} EspTeamMember;

/* `devices` holds one EspDevice or more, beside the leader's. */
EspTeam *esp_team_new(const GPtrArray *devices, GError **error);
void esp_team_free(EspTeam *team);

/* Without a team, which may be NULL, `leader` does it all. It also takes over from any member that
 * fails. */
gboolean esp_team_fetch(EspTeam *team, EspRunner *leader, const EspGeneration *generation,
                        GCancellable *cancellable, GError **error);

guint esp_team_count_members(const EspTeam *team);
EspTeamMember esp_team_get_member(const EspTeam *team, guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspTeam, esp_team_free)
