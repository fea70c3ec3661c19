/* A --device that may name several: "all", or a list such as "0,1". */
#pragma once

#include "cli/command.h"
#include "evolve/team.h"

/* Returns the runner of the first or best device, and sets `team` if there are further ones. */
EspRunner *esp_cli_open_team(const EspInvocation *invocation, EspTeam **team, GError **error);

/* Names the members that failed. `team` may be NULL, as below. */
void esp_cli_report_team(const EspTeam *team);

/* Adds the member "further_devices". */
void esp_cli_add_team(EspJson *json, const EspTeam *team);
