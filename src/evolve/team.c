#include "evolve/team.h"

#include <math.h>

/* A generation that builds kernels is slow, so one may change a share only this much, and a device
 * keeps enough to show that it has become faster. */
#define LARGEST_CHANGE 1.25
#define LEAST_SHARE 0.02

/* A device, and its part of the present generation. */
typedef struct {
  EspRunner *runner;
  double share; /* of the candidates; 0 once it has failed */
  guint64 scored;
  GError *error;

  EspGeneration part;
  GCancellable *cancellable;
  double seconds;
} Worker;

struct EspTeam {
  Worker *workers; /* the first is the leader, whose runner is borrowed for a generation */
  guint count;
  GThreadPool *threads;
  GAsyncQueue *finished;
};

static gboolean fetch(EspRunner *runner, const EspGeneration *generation, GCancellable *cancellable,
                      GError **error) {
  return (generation->kept_count == 0 ||
          esp_runner_compute(runner, generation->kept, generation->kept_count, cancellable,
                             error)) &&
         esp_runner_fetch(runner, generation->steps,
                          generation->candidates * generation->steps_each, generation->destinations,
                          cancellable, error);
}

static void work(Worker *worker) {
  const gint64 start = g_get_monotonic_time();
  if (fetch(worker->runner, &worker->part, worker->cancellable, &worker->error))
    worker->scored += worker->part.candidates;
  worker->seconds = (double)(g_get_monotonic_time() - start + 1) / G_USEC_PER_SEC;
}

static void work_on_thread(gpointer worker, gpointer finished) {
  work(worker);
  g_async_queue_push(finished, worker);
}

EspTeam *esp_team_new(const GPtrArray *devices, GError **error) {
  g_autoptr(EspTeam) team = g_new0(EspTeam, 1);
  team->count = devices->len + 1;
  team->workers = g_new0(Worker, team->count);
  team->finished = g_async_queue_new();
  team->workers[0].share = 1;
  for (guint i = 1; i < team->count; i++) {
    team->workers[i] = (Worker){esp_runner_new(devices->pdata[i - 1], error), .share = 1};
    if (team->workers[i].runner == NULL)
      return NULL;
  }
  team->threads = g_thread_pool_new(work_on_thread, team->finished, (int)devices->len, TRUE, error);
  return team->threads != NULL ? g_steal_pointer(&team) : NULL;
}

void esp_team_free(EspTeam *team) {
  if (team->threads != NULL)
    g_thread_pool_free(team->threads, FALSE, TRUE);
  for (guint i = 1; i < team->count; i++) {
    g_clear_pointer(&team->workers[i].runner, esp_runner_free);
    g_clear_error(&team->workers[i].error);
  }
  g_async_queue_unref(team->finished);
  g_free(team->workers);
  g_free(team);
}

/* Neighbours stay together, since the classic search's candidates come node by node. */
static void deal(EspTeam *team, const EspGeneration *generation, GCancellable *cancellable) {
  double total = 0;
  for (guint i = 0; i < team->count; i++)
    total += team->workers[i].share;
  double dealt = 0;
  for (guint i = 0, first = 0; i < team->count; i++) {
    Worker *worker = &team->workers[i];
    dealt += worker->share;
    const guint end = (guint)lround(dealt / total * generation->candidates);
    worker->share /= total;
    worker->cancellable = cancellable;
    worker->part = *generation;
    worker->part.steps += (gsize)first * generation->steps_each;
    worker->part.destinations += (gsize)first * generation->steps_each;
    worker->part.candidates = end - first;
    first = end;
  }
}

/* Moves the shares towards those at which all would have finished together. */
static void balance(EspTeam *team) {
  double seconds = 0;
  guint busy = 0;
  for (guint i = 0; i < team->count; i++) {
    seconds += team->workers[i].part.candidates > 0 ? team->workers[i].seconds : 0;
    busy += team->workers[i].part.candidates > 0;
  }
  for (guint i = 0; i < team->count; i++) {
    Worker *worker = &team->workers[i];
    if (worker->part.candidates == 0)
      continue;
    const double change = sqrt(seconds / busy / worker->seconds);
    worker->share =
        MAX(worker->share * CLAMP(change, 1 / LARGEST_CHANGE, LARGEST_CHANGE), LEAST_SHARE);
  }
}

/* The leader does the parts that failed. A member that was only cancelled stays in the team. */
static gboolean make_up(EspTeam *team, GError **error) {
  Worker *leader = &team->workers[0];
  for (guint i = 1; i < team->count; i++) {
    Worker *worker = &team->workers[i];
    if (worker->error == NULL || worker->part.candidates == 0)
      continue;
    if (g_error_matches(worker->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
      g_clear_error(&worker->error);
    else
      worker->share = 0;
    leader->part = worker->part;
    if (leader->error == NULL)
      work(leader);
  }
  if (leader->error == NULL)
    return TRUE;
  g_propagate_error(error, g_steal_pointer(&leader->error));
  return FALSE;
}

gboolean esp_team_fetch(EspTeam *team, EspRunner *leader, const EspGeneration *generation,
                        GCancellable *cancellable, GError **error) {
  if (team == NULL || generation->candidates == 0)
    return fetch(leader, generation, cancellable, error);
  team->workers[0].runner = leader;
  deal(team, generation, cancellable);
  guint busy = 0;
  for (guint i = 1; i < team->count; i++)
    if (team->workers[i].part.candidates > 0)
      busy += g_thread_pool_push(team->threads, &team->workers[i], NULL);
  work(&team->workers[0]);
  for (; busy > 0; busy--)
    g_async_queue_pop(team->finished);
  balance(team);
  return make_up(team, error);
}

guint esp_team_count_members(const EspTeam *team) {
  return team->count - 1;
}

EspTeamMember esp_team_get_member(const EspTeam *team, guint index) {
  const Worker *worker = &team->workers[index + 1];
  return (EspTeamMember){esp_runner_get_device(worker->runner), worker->scored, worker->error};
}
