/* A dialog with progress and Cancel for work on another thread. Work that ends soon shows none. */
#pragma once

#include <adwaita.h>

#include "image/loading.h"

typedef struct EspWait EspWait;

/* `heading` must stay. The work is also cancelled when `parent` goes. */
EspWait *esp_wait_begin(GtkWindow *parent, const char *heading);

/* For the working thread, until the wait ends. */
const EspLoading *esp_wait_get_loading(const EspWait *self);

/* Closes the dialog, and frees `self`. */
void esp_wait_end(EspWait *self);
