// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads files, folders and lists of CPUs in sysfs. */
#include <ctype.h>
#include <dirent.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "sysfs.h"

static __attribute__((format(printf, 1, 0))) char *full_path(const char *format, va_list args)
{
	char *relative, *path;

	if (vasprintf(&relative, format, args) < 0)
		die("out of memory");
	path = format_text("%s/%s", secure_getenv("SYSFS_PATH") ?: "/sys", relative);
	free(relative);
	return path;
}

/* Frees the path. */
static char *read_first_line(char *path)
{
	FILE *file = fopen(path, "re");
	char *line = NULL, *text = NULL;
	size_t size;

	if (file && getline(&line, &size, file) >= 0)
		text = trimmed_copy(line, strlen(line));
	if (file)
		fclose(file);
	free(line);
	free(path);
	return text;
}

char *sysfs_text(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = read_first_line(full_path(format, args));
	va_end(args);
	return text;
}

long sysfs_number(const char *format, ...)
{
	va_list args;
	long number;
	char *text;

	va_start(args, format);
	text = read_first_line(full_path(format, args));
	va_end(args);
	number = text && isdigit((unsigned char)*text) ? atol(text) : -1;
	free(text);
	return number;
}

struct word_list sysfs_names(const char *format, ...)
{
	struct dirent **entries = NULL;
	struct word_list names = {};
	va_list args;
	char *path;
	int nr;

	va_start(args, format);
	path = full_path(format, args);
	va_end(args);
	nr = scandir(path, &entries, NULL, versionsort);
	for (int i = 0; i < nr; i++) {
		if (*entries[i]->d_name != '.')
			word_list_add(&names, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	free(path);
	return names;
}

void word_list_add(struct word_list *list, const char *word)
{
	list->word = must(reallocarray(list->word, list->nr + 1, sizeof(*list->word)));
	list->word[list->nr++] = must(strdup(word));
}

void word_list_free(struct word_list *list)
{
	while (list->nr)
		free(list->word[--list->nr]);
	free(list->word);
	list->word = NULL;
}

/* Moves past a CPU's number and the spaces around it. Gives -1 if there is none. */
static long take_cpu(const char **text)
{
	const char *digits = *text + strspn(*text, SPACES);
	char *end;
	long cpu = strtol(digits, &end, 10);

	*text = end + strspn(end, SPACES);
	return isdigit((unsigned char)*digits) && cpu < MAX_CPUS ? cpu : -1;
}

bool cpu_mask_parse(struct cpu_mask *mask, const char *list)
{
	*mask = (struct cpu_mask){};
	while (*(list += strspn(list, "," SPACES))) {
		long first = take_cpu(&list), last = first;

		if (*list == '-') {
			list++;
			last = take_cpu(&list);
		}
		if (first < 0 || last < first)
			return false;
		memset(&mask->has[first], true, last - first + 1);
		mask->end = MAX(mask->end, last + 1);
	}
	return mask->end;
}

void cpu_mask_online(struct cpu_mask *mask, const char *list)
{
	char *online = sysfs_text("devices/system/cpu/online");
	struct cpu_mask chosen;

	if (!online || !cpu_mask_parse(mask, online))
		die("cannot read the list of online CPUs from sysfs");
	free(online);
	if (!list)
		return;
	if (!cpu_mask_parse(&chosen, list))
		die("'%.80s' is not a list of CPUs such as 0,2-5", list);
	for (int cpu = 0; cpu < mask->end; cpu++)
		mask->has[cpu] &= chosen.has[cpu];
}
