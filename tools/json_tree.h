/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds the JSON of `perfctr list`. Each function exits if there is no memory. */
#ifndef JSON_TREE_H
#define JSON_TREE_H

#include <json.h>

#include "tool.h"

/* A `text` of NULL gives null. */
static inline void add_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, text ? must(json_object_new_string(text)) : NULL);
}

static inline void add_flag(struct json_object *object, const char *key, bool flag)
{
	json_object_object_add(object, key, must(json_object_new_boolean(flag)));
}

/* Gives the array that the object has already, if it has one. */
static inline struct json_object *add_array(struct json_object *object, const char *key)
{
	struct json_object *array = json_object_object_get(object, key);

	if (!array) {
		array = must(json_object_new_array());
		json_object_object_add(object, key, array);
	}
	return array;
}

static inline void append_text(struct json_object *array, const char *text)
{
	json_object_array_add(array, must(json_object_new_string(text)));
}

static inline struct json_object *append_object(struct json_object *array)
{
	struct json_object *object = must(json_object_new_object());

	json_object_array_add(array, object);
	return object;
}

#endif
