// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads the vendors' files. Every function exits, naming the file, if that is damaged. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "input.h"

#define MAX_FILE_MB 16
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

char *read_text(const char *path)
{
	/* O_NONBLOCK keeps a FIFO from holding the import up. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	size_t size, mark = strlen(BYTE_ORDER_MARK);
	struct stat file;
	FILE *stream;
	char *text;

	if (fd < 0 || fstat(fd, &file))
		die_errno("cannot read %s", path);
	if (!S_ISREG(file.st_mode))
		die("%s is not a plain file", path);
	if (file.st_size > MAX_FILE_MB << 20)
		die("%s is larger than %d MB, which no list of events is", path, MAX_FILE_MB);

	stream = must(fdopen(fd, "r"));
	text = must(malloc(file.st_size + 1));
	size = fread(text, 1, file.st_size, stream);
	if (ferror(stream))
		die_errno("cannot read %s", path);
	fclose(stream);
	text[size] = '\0';
	if (strlen(text) != size)
		die("%s is damaged, or isn't in UTF-8: it has a NUL at byte %zu", path,
		    strlen(text));
	if (!strncmp(text, BYTE_ORDER_MARK, mark))
		memmove(text, text + mark, size - mark + 1);
	return text;
}

static unsigned int line_at(const char *text, size_t offset)
{
	unsigned int line = 1;

	while (offset-- && *text)
		line += *text++ == '\n';
	return line;
}

struct json_object *read_json(const char *path)
{
	struct json_tokener *tokener = must(json_tokener_new());
	char *text = read_text(path);
	enum json_tokener_error fault;
	struct json_object *root;

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
	root = json_tokener_parse_ex(tokener, text, strlen(text));
	fault = json_tokener_get_error(tokener);
	if (fault == json_tokener_continue)
		die("%s is cut short", path);
	if (fault != json_tokener_success)
		die("%s is damaged at line %u: %s", path,
		    line_at(text, json_tokener_get_parse_end(tokener)),
		    json_tokener_error_desc(fault));
	json_tokener_free(tokener);
	free(text);
	return root;
}

void entry_fail(const struct entry *entry, const char *format, ...)
{
	va_list args;
	char *problem;

	va_start(args, format);
	if (vasprintf(&problem, format, args) < 0)
		die("out of memory");
	va_end(args);
	die("%s is damaged at '%.100s': %s", entry->path, entry->name, problem);
}

const char *entry_text(const struct entry *entry, const char *key)
{
	struct json_object *value = json_object_object_get(entry->object, key);

	if (json_object_is_type(value, json_type_array) ||
	    json_object_is_type(value, json_type_object))
		entry_fail(entry, "its %s is no text", key);
	return json_object_get_string(value) ?: "";
}

uint64_t entry_number(const struct entry *entry, const char *key, uint64_t most)
{
	const char *text = entry_text(entry, key);
	uint64_t number;
	char *end;

	text += strspn(text, SPACES);
	if (!*text)
		return 0;
	errno = 0;
	number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	end += strspn(end, SPACES);
	if (errno || !isdigit((unsigned char)*text) || (*end && *end != ',') || number > most)
		entry_fail(entry, "its %s, '%.40s', is no number from 0 to %#" PRIx64, key, text,
			   most);
	return number;
}

const char *entry_description(const struct entry *entry)
{
	const char *brief = entry_text(entry, "BriefDescription");
	const char *full = entry_text(entry, "PublicDescription");

	return *full && (!*brief || !strcasecmp(brief, entry->name)) ? full : brief;
}
