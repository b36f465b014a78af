// SPDX-License-Identifier: LGPL-2.1-or-later
/* Splits a list into events, and an event into its name, terms and modifiers. */
#include <stdlib.h>
#include <string.h>

#include "event_text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_LIST_LENGTH 32767
#define SEPARATORS "," SPACES
#define PUNCTUATION ",:/.=" SPACES

/* The length of the quoted value that starts at `at`, or 0. `start` is where the text begins. */
static size_t quoted_length(const char *start, const char *at)
{
	const char *before = at, *close = *at == '\'' || *at == '"' ? strchr(at + 1, *at) : NULL;

	while (close && before > start && strchr(SPACES, before[-1]))
		before--;
	return close && before > start && before[-1] == '=' ? close + 1 - at : 0;
}

/* The length of the text before the first of `ends` that isn't in quotes. */
static size_t length_before(const char *text, const char *ends)
{
	const char *at = text;

	while (!strchr(ends, *at))
		at += quoted_length(text, at) ?: 1;
	return at - text;
}

/* Between an event's two slashes, commas and line breaks don't end it. */
static size_t item_length(const char *text)
{
	size_t length = strcspn(text, "/,{}\r\n");

	if (text[length] != '/')
		return length;
	length += 1 + length_before(text + length + 1, "/{}");
	return length + strcspn(text + length, ",{}\r\n");
}

/* Copies the next item without the blanks around its punctuation, and moves past it. */
static char *take_item(const char **list)
{
	size_t length = item_length(*list);
	char *item = trimmed_copy(*list, length), *out = must(calloc(length + 1, 1)), *end = out;

	for (const char *in = item; *in;) {
		size_t blanks = strspn(in, SPACES), plain = quoted_length(item, in) ?: 1;

		if (blanks && !strchr(PUNCTUATION, in[-1]) && !strchr(PUNCTUATION, in[blanks]))
			*end++ = ' ';
		else if (!blanks)
			end = mempcpy(end, in, plain);
		in += blanks ?: plain;
	}
	free(item);
	*list += length;
	return out;
}

/* Moves every trailing ":LETTERS" from the head to the letters. */
static void take_letters(struct event_text *text, const char *known)
{
	char *colon;

	while ((colon = strrchr(text->head, ':')) && colon[1] &&
	       !colon[1 + strspn(colon + 1, known)]) {
		char *letters = format_text("%s%s", colon + 1, text->letters);

		free(text->letters);
		text->letters = letters;
		*colon = '\0';
	}
}

static bool library_accepts(const char *event)
{
	struct perfctr_events *events = perfctr_parse(event, NULL, 0, NULL);
	bool accepted = events;

	perfctr_events_free(events);
	return accepted;
}

static void split_event(struct event_text *text)
{
	const char *rest = text->typed + strcspn(text->typed, "/");

	text->head = must(strndup(text->typed, rest - text->typed));
	if (*rest) {
		text->terms = must(strndup(rest + 1, length_before(rest + 1, "/")));
		rest += 1 + strlen(text->terms);
		if (!strncmp(text->typed, "mem:", strlen("mem:")))
			rest = "/";
		if (!*rest++)
			die("event '%s' lacks its closing '/'", text->typed);
		rest += *rest == ':';
	}
	text->letters = must(strdup(rest));
	take_letters(text, LIBRARY_LETTERS);
	/* To libpfm4 some of perf's other letters are unit masks, as in RESOURCE_STALLS:RS. */
	if (strchr(text->head, ':') && !library_accepts(text->head))
		take_letters(text, ALL_LETTERS);
}

static _Noreturn void fail_syntax(const char *problem)
{
	die("%s: write a group as {cycles,instructions}:u", problem);
}

/* The modifiers after the closing brace of the group that `list` starts in. */
static char *find_group_letters(const char *list)
{
	char *after, *letters;

	while (*(list += strspn(list, SEPARATORS)) != '}') {
		if (!*list)
			fail_syntax("a '{' lacks its '}'");
		if (*list == '{')
			fail_syntax("a group can't hold another");
		list += item_length(list);
	}
	list++;
	after = take_item(&list);
	if (*after && *after != ':')
		fail_syntax("a ',' or ':' is missing after '}'");
	letters = must(strdup(after + !!*after));
	if (*after && (!*letters || letters[strspn(letters, ALL_LETTERS)]))
		die("unknown modifier '%s' after a group: perfctr-stat(1) has the modifiers",
		    letters);
	free(after);
	return letters;
}

static void free_event_text(struct event_text *text)
{
	free(text->typed);
	free(text->head);
	free(text->terms);
	free(text->letters);
}

unsigned int event_list_walk(const char *list, void (*take)(struct event_text *text, void *context),
			     void *context)
{
	char *group_letters = NULL, none[] = "";
	unsigned int nr = 0, first_in_group = 0;

	if (strlen(list) > MAX_LIST_LENGTH)
		die("the list of events is longer than %d characters", MAX_LIST_LENGTH);
	if (!strncmp(list, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		list += strlen(BYTE_ORDER_MARK);

	while (*(list += strspn(list, SEPARATORS))) {
		struct event_text text = { .group_letters = group_letters ?: none,
					   .grouped = group_letters && nr > first_in_group };

		if (*list == '{') {
			group_letters = find_group_letters(++list);
			first_in_group = nr;
			continue;
		}
		if (*list == '}' && !group_letters)
			fail_syntax("a '}' lacks its '{'");
		if (*list == '}') {
			free(group_letters);
			group_letters = NULL;
			list += 1 + item_length(list + 1);
		} else {
			text.typed = take_item(&list);
			split_event(&text);
			take(&text, context);
			free_event_text(&text);
			nr++;
		}
		if (*list == '{')
			fail_syntax("a ',' is missing before '{'");
	}
	return nr;
}

char *event_text_take_term(struct event_text *text, const char *key)
{
	size_t key_length = strlen(key), length;

	for (char *term = text->terms; term && *term; term += length + !!term[length]) {
		const char *value = term + key_length + 1, *next;
		size_t quotes;
		char *copy;

		length = length_before(term, ",");
		if (strncasecmp(term, key, key_length) || !strchr("=,", term[key_length]))
			continue;
		if (length == key_length) {
			copy = must(strdup("1"));
		} else {
			quotes = !!quoted_length(term, value);
			copy = must(strndup(value + quotes, term + length - value - 2 * quotes));
		}
		next = term + length + !!term[length];
		if (!*next && term > text->terms)
			term--;
		memmove(term, next, strlen(next) + 1);
		return copy;
	}
	return NULL;
}

bool event_text_has(const struct event_text *text, const char *letters)
{
	return strpbrk(text->letters, letters) || strpbrk(text->group_letters, letters);
}

/* Drops the modifiers that aren't in `kept`. A letter that is no modifier stays, to be refused. */
static char *keep_letters(const char *letters, const char *kept)
{
	char *copy = must(strdup(letters)), *end = copy;

	for (; *letters; letters++)
		if (strchr(kept, *letters) || !strchr(ALL_LETTERS, *letters))
			*end++ = *letters;
	*end = '\0';
	return copy;
}

char *event_text_join(const struct event_text *text, const char *kept)
{
	char *own = keep_letters(text->letters, kept), *event, *joined;
	char *group = keep_letters(text->group_letters, kept);

	if (text->terms)
		event = format_text("%s/%s/%s", text->head, text->terms, own);
	else
		event = format_text("%s%s%s", text->head, *own ? ":" : "", own);
	joined = *group ? format_text("{%s}:%s", event, group) : must(strdup(event));
	free(own);
	free(group);
	free(event);
	return joined;
}
