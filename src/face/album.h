/* The faces of named people, all grey, of one size and rounded to 8 bits. */
#pragma once

#include "face/framing.h"
#include "image/loading.h"

#define ESP_MAX_FACE_PIXELS 16384 /* larger faces are shrunk, unless a size is asked for */
#define ESP_MIN_FACE_SIDE 8
#define ESP_MAX_FACE_SIDE 512
#define ESP_PORTRAIT_WIDTH 92 /* of faces that are framed by their eyes */
#define ESP_PORTRAIT_HEIGHT 112

typedef struct {
  guint person; /* an index into `people` */
  char *file;   /* in UTF-8; relative to the folder that was enrolled, or else a bare name */
  EspImage *image;
} EspFace;

typedef struct {
  guint width;
  guint height;
  EspFraming framing; /* of later photos that have none of their own, if it fits them */
  GPtrArray *people;  /* their names, in natural order: "s2" before "s10". Each has a face. */
  GArray *faces;      /* of EspFace, by person and then by file in natural order */
  GPtrArray *notes;   /* for the user: which files were left out, and why */
} EspAlbum;

/* All zeros are the defaults. */
typedef struct {
  guint width; /* of the faces; 0 to follow the photos */
  guint height;
  EspFraming framing; /* of the photos that have none of their own */
} EspAlbumOptions;

/* Reads "WxH", whose sides must be within the limits above. */
gboolean esp_album_parse_size(const char *text, EspAlbumOptions *options);

EspAlbum *esp_album_new(guint width, guint height);
EspAlbum *esp_album_copy(const EspAlbum *album); /* shares the images */
/* An album of the faces that `faces`, a rising array of guint, lists. It shares the images. */
EspAlbum *esp_album_pick(const EspAlbum *album, const GArray *faces);
void esp_album_free(EspAlbum *album);

static inline const EspFace *esp_album_face(const EspAlbum *album, guint index) {
  return &g_array_index(album->faces, EspFace, index);
}

/* The name of the person whom a face shows. */
static inline const char *esp_album_person_of(const EspAlbum *album, guint face) {
  return album->people->pdata[esp_album_face(album, face)->person];
}

/* Adds a face of the album's size in its place, which may renumber people and faces. It is quick
 * when faces come in order. */
void esp_album_insert(EspAlbum *album, const char *person, const char *file, EspImage *image);

/* Natural order, the same in every locale. It is 0 only for equal names. */
int esp_album_compare_names(const char *a, const char *b);

/* The person's index; or -1, with an error that suggests a similar name. */
int esp_album_find_person(const EspAlbum *album, const char *person, GError **error);
gboolean esp_album_remove(EspAlbum *album, const char *person, GError **error);

/* Reads a folder with a folder for each person, or with names such as "subject01.happy". Stray,
 * damaged and repeated files are left out, with a note. Fails if no face is left. */
EspAlbum *esp_album_load(const char *folder, const EspAlbumOptions *options,
                         const EspLoading *loading, GError **error);

/* Adds the NULL-terminated files, or folders of them, as faces of `person`, who may be new. Notes
 * are as above. Fails, and changes nothing, if no face is added. `framing` may be NULL. */
gboolean esp_album_add(EspAlbum *album, const char *person, const char *const *paths,
                       const EspFraming *framing, const EspLoading *loading, GError **error);

/* One photo as a face of the album's size. A `framing` that is not NULL or whole replaces the
 * photo's own. */
EspImage *esp_album_load_face(const EspAlbum *album, const char *path, const EspFraming *framing,
                              GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspAlbum, esp_album_free)
