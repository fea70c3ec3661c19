/* The preview, the nodes, the thumbnail and the masks each read the current image on a thread of
 * their own. A copy of a very large one for each would exhaust the memory, so they share it. */
#pragma once

#include "image/image.h"

/* As esp_image_load(). The last large image is kept, and given again while its file is unchanged.
 */
EspImage *esp_shared_image_load(const char *path, GError **error);

/* Lets go of the kept image if it is that of `path`, which may be NULL. */
void esp_shared_image_forget(const char *path);

/* Text that changes when the file does; or NULL if there is no such file. */
char *esp_stamp_file(const char *path);
