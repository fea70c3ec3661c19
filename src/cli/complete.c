#include "cli/complete.h"

#include "cli/shared-options.h"

static const GOptionEntry shared[] = {
    ESP_CLI_DEVICE(NULL),
    ESP_CLI_JSON(NULL),
    {"help", 'h', 0, G_OPTION_ARG_NONE},
    G_OPTION_ENTRY_NULL,
};

static void offer(const char *word, const char *typed) {
  if (g_str_has_prefix(word, typed))
    g_print("%s\n", word);
}

static void offer_options(const GOptionEntry *options, const char *typed) {
  for (const GOptionEntry *entry = options; entry != NULL && entry->long_name != NULL; entry++) {
    g_autofree char *word = g_strconcat("--", entry->long_name, NULL);
    if (!(entry->flags & G_OPTION_FLAG_HIDDEN))
      offer(word, typed);
  }
}

/* A value described as "gpu|cpu|N" has two choices: capitals stand for something else. */
static void offer_choices(const GOptionEntry *entry, const char *typed) {
  if (entry->arg_description == NULL || strchr(entry->arg_description, '|') == NULL)
    return;
  g_auto(GStrv) choices = g_strsplit(entry->arg_description, "|", -1);
  for (char **choice = choices; *choice != NULL; choice++)
    if (!g_ascii_isupper(**choice))
      offer(*choice, typed);
}

/* Offers the next word of the names that start with `family`: a word and a space, or empty. */
static void offer_names(const EspCommand *const *commands, gsize count, const char *family,
                        const char *typed) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (gsize i = 0; i < count; i++) {
    if (!g_str_has_prefix(commands[i]->name, family))
      continue;
    char *word = g_strdelimit(g_strdup(commands[i]->name + strlen(family)), " ", '\0');
    if (g_hash_table_add(seen, word))
      offer(word, typed);
  }
}

/* The entry that `word` names, if a value must follow it. */
static const GOptionEntry *find_valued(const GOptionEntry *options, const char *word) {
  for (const GOptionEntry *entry = options; entry != NULL && entry->long_name != NULL; entry++) {
    const char short_form[] = {'-', entry->short_name, '\0'};
    const gboolean named = g_str_has_prefix(word, "--")
                               ? g_str_equal(word + 2, entry->long_name)
                               : entry->short_name != 0 && g_str_equal(word, short_form);
    if (named && entry->arg != G_OPTION_ARG_NONE)
      return entry;
  }
  return NULL;
}

static const EspCommand *find_command(const EspCommand *const *commands, gsize count,
                                      const char *name) {
  for (gsize i = 0; i < count; i++)
    if (g_str_equal(commands[i]->name, name))
      return commands[i];
  return NULL;
}

void esp_cli_print_completions(const EspCommand *const *commands, gsize count,
                               const char *const *words) {
  if (words[0] == NULL)
    return;
  g_autoptr(GString) family = g_string_new(NULL);
  const EspCommand *command = NULL;
  const GOptionEntry *awaiting = NULL; /* the option whose value comes next */
  for (; words[1] != NULL; words++) {
    if (awaiting != NULL) {
      awaiting = NULL;
    } else if (**words == '-') {
      awaiting = find_valued(shared, *words);
      if (awaiting == NULL && command != NULL)
        awaiting = find_valued(command->options, *words);
    } else if (command == NULL && !g_str_equal(*words, "help")) {
      command = find_command(commands, count, g_string_append(family, *words)->str);
      g_string_append_c(family, ' ');
    }
  }

  const char *typed = *words;
  if (awaiting != NULL) {
    offer_choices(awaiting, typed);
  } else if (*typed == '-') {
    offer_options(command != NULL ? command->options : NULL, typed);
    offer_options(shared, typed);
    if (family->len == 0)
      offer("--version", typed);
  } else if (command == NULL) {
    offer_names(commands, count, family->str, typed);
  }
}
