// SPDX-License-Identifier: LGPL-2.1-or-later
/* Turns names and patterns into a list of cgroups, by perf's rules. */
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cgroup_list.h"
#include "cgroups.h"
#include "output.h"
#include "sheet.h"

/* One of these anywhere in the argument makes each of its items a pattern. */
#define PATTERN_CHARACTERS "{}[]()|*+?^$"

char *take_list_item(const char **rest)
{
	const char *item = *rest;
	size_t length;

	if (!item)
		return NULL;
	length = strcspn(item, ",");
	*rest = item[length] ? item + length + 1 : NULL;
	return trimmed_copy(item, length);
}

static _Noreturn void fail_too_many(void)
{
	die("a run counts at most %d cgroups; name fewer", PERFCTR_MAX_CGROUPS);
}

/* It takes over `name` and `path`. Without `again`, it passes over a cgroup that the list has. */
static void append_entry(struct cgroup_list *list, char *name, char *path, bool again)
{
	struct listed_cgroup entry = { name, path, cgroup_id(path), 0 };

	while (entry.first < list->nr && (!entry.id || list->entry[entry.first].id != entry.id))
		entry.first++;
	if (entry.first < list->nr && !again) {
		free(name);
		free(path);
		return;
	}
	if (entry.first == list->nr && ++list->nr_distinct > PERFCTR_MAX_CGROUPS)
		fail_too_many();
	make_printable(name);
	list->name_width = MAX(list->name_width, (int)strlen(name));
	list->entry = must(reallocarray(list->entry, list->nr + 1, sizeof(entry)));
	list->entry[list->nr++] = entry;
}

unsigned int cgroup_list_add(struct cgroup_list *list, const char *name)
{
	char *path = cgroup_path(name);

	if (!*name && !cgroup_mount_is_whole())
		die("an event with no cgroup counts the whole machine, but %s shows only a part of it; give each event a cgroup",
		    cgroup_mount());
	for (unsigned int i = list->nr; i--;) {
		if (!strcmp(list->entry[i].name, name) && !strcmp(list->entry[i].path, path)) {
			free(path);
			return i;
		}
	}
	append_entry(list, must(strdup(name)), path, true);
	return list->nr - 1;
}

struct cgroup_pattern {
	char *text;
	regex_t regex;
	bool matched;
};

struct search {
	struct cgroup_pattern *patterns;
	unsigned int nr_patterns;
	struct word_list found; /* names from the root, such as "/a/b" */
};

static void add_pattern(struct search *search, char *text)
{
	struct cgroup_pattern *pattern = &search->patterns[search->nr_patterns++];
	/* An empty item is the root, whose name is empty too. */
	int code = regcomp(&pattern->regex, *text ? text : "^$", REG_NOSUB);
	char problem[128];

	pattern->text = text;
	if (!code)
		return;
	regerror(code, &pattern->regex, problem, sizeof(problem));
	die("--for-each-cgroup: '%s' is not a regular expression: %s", text, problem);
}

static void try_patterns(const struct cgroup_entry *entry, void *context)
{
	struct search *search = context;
	bool any = false;

	for (unsigned int i = 0; i < search->nr_patterns; i++) {
		if (regexec(&search->patterns[i].regex, entry->name + 1, 0, NULL, 0))
			continue;
		search->patterns[i].matched = true;
		any = true;
	}
	if (any && search->found.nr == PERFCTR_MAX_CGROUPS)
		fail_too_many();
	if (any)
		word_list_add(&search->found, entry->name);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

static void add_matches(struct cgroup_list *list, const char *argument)
{
	struct search search = { .patterns = must(
					 calloc(strlen(argument) + 1, sizeof(*search.patterns))) };
	const char *rest = argument;
	char *item;
	int ret;

	while ((item = take_list_item(&rest)))
		add_pattern(&search, item);
	ret = cgroup_walk(CGROUP_ANY_DEPTH, try_patterns, &search);
	if (ret)
		output_note("--for-each-cgroup: a part of %s can't be searched: %s", cgroup_mount(),
			    strerror(-ret));
	if (!search.found.nr)
		die("no cgroup matches '%s'; a pattern is a basic regular expression, as for grep, and a name has no first slash",
		    argument);

	qsort(search.found.word, search.found.nr, sizeof(char *), compare_names);
	for (unsigned int i = 0; i < search.found.nr; i++) {
		const char *name = search.found.word[i];

		append_entry(list, must(strdup(name[1] ? name + 1 : name)),
			     format_text("%s%s", cgroup_mount(), name), false);
	}
	for (unsigned int i = 0; i < search.nr_patterns; i++) {
		if (!search.patterns[i].matched)
			output_note("no cgroup matches '%s'", search.patterns[i].text);
		regfree(&search.patterns[i].regex);
		free(search.patterns[i].text);
	}
	free(search.patterns);
	word_list_free(&search.found);
}

void cgroup_list_expand(struct cgroup_list *list, const char *argument)
{
	char *item;

	if (strpbrk(argument, PATTERN_CHARACTERS)) {
		add_matches(list, argument);
		return;
	}
	while ((item = take_list_item(&argument))) {
		append_entry(list, must(strdup(*item ? item : "/")), cgroup_path(item), false);
		free(item);
	}
}
