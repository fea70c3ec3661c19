/* The checkpoint that `evolve` keeps beside its output, and --resume. */
#pragma once

#include "evolve/checkpoint.h"

typedef struct EspResumer EspResumer;

/* With `resume`, reads the checkpoint of `output` if there is one. The text options and the flags
 * among the `entries` then get the values that they had, and may not be given others. Options
 * whose value is a file's name are left alone. */
EspResumer *esp_resumer_new(const char *output, gboolean resume, const GOptionEntry *entries,
                            GError **error);
void esp_resumer_free(EspResumer *resumer);

/* Whether a checkpoint was read. It then holds the pipeline that the search started from. */
gboolean esp_resumer_goes_on(const EspResumer *resumer);

/* Refuses a file for --from, which may be NULL, that the stopped search did not start from. */
gboolean esp_resumer_check_start(const EspResumer *resumer, const char *from, const char *output,
                                 GError **error);

/* Completes the options, which then borrow from the resumer. */
gboolean esp_resumer_begin(EspResumer *resumer, const EspDataset *dataset,
                           EspEvolveOptions *options, GError **error);

/* Saves the checkpoint if that is due. A failure is reported, and the search goes on. */
void esp_resumer_note(EspResumer *resumer, const EspEvolveState *state);

/* Saves it now, and says how to go on. `state` may be NULL. */
void esp_resumer_suspend(EspResumer *resumer, const EspEvolveState *state);

/* Removes it, once the finished pipeline is saved. */
void esp_resumer_finish(EspResumer *resumer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspResumer, esp_resumer_free)
