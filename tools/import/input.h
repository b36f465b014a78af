/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the vendors' files. Every function exits, naming the file, if that is damaged. */
#ifndef IMPORT_INPUT_H
#define IMPORT_INPUT_H

#include <json.h>

#include "tool.h"

/* The whole file, without a byte order mark, for the caller to free. */
char *read_text(const char *path);

struct json_object *read_json(const char *path);

/* An event or a metric in a file. */
struct entry {
	const char *path, *name;
	struct json_object *object;
};

_Noreturn void entry_fail(const struct entry *entry, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* A field that is missing or null is empty. */
const char *entry_text(const struct entry *entry, const char *key);

/* A field that is missing is 0. Of several numbers, as in "0xB7, 0xBB", this is the first. */
uint64_t entry_number(const struct entry *entry, const char *key, uint64_t most);

/* The short description, or the long one if the short one says no more than the name. */
const char *entry_description(const struct entry *entry);

#endif
