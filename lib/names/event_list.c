// SPDX-License-Identifier: LGPL-2.1-or-later
/* A list of events: its items, groups and modifiers, and the names to show. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "modifiers.h"
#include "resolve.h"
#include "symbols.h"
#include "terms.h"

#define MAX_LIST_TEXT 32767
#define SUFFIX_ROOM sizeof(":ukp") /* after each text, for modifiers that are added later */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* What finish_event() must know to append modifiers to an event's spec and name. */
struct pending {
	bool spec_needs_colon; /* false if the spec ends in a modifier or '/' */
	bool has_own_name;
	unsigned short spec_length;
	__u32 barred_if_precise;
};

struct list_parser {
	struct parser parser;
	unsigned int flags, capacity;
	const char *in, *end;
	char *out; /* where the next spec or name goes, in the block that holds `events` */
	struct perfctr_events *events;
	struct pending pending[PERFCTR_MAX_EVENTS];
};

enum char_class {
	PLAIN,
	BLANK,
	NEWLINE,
	END,
	COMMA,
	BRACE,
	COLON,
	SLASH,
	JOINER,
	QUOTE
};

static const unsigned char char_classes[256] = {
	[0] = END,	[' '] = BLANK,	['\t'] = BLANK, ['\r'] = NEWLINE, ['\n'] = NEWLINE,
	[','] = COMMA,	['{'] = BRACE,	['}'] = BRACE,	[':'] = COLON,	  ['/'] = SLASH,
	['.'] = JOINER, ['='] = JOINER, ['\''] = QUOTE, ['"'] = QUOTE,
};

static enum char_class class_of(char c)
{
	return char_classes[(unsigned char)c];
}

static const char *skip_blanks(const char *in)
{
	while (class_of(*in) == BLANK)
		in++;
	return in;
}

/* An item is NAME, NAME:MODIFIERS or NAME/TERMS/MODIFIERS. */
struct item {
	struct span all;
	const char *slash[2];
	bool has_colon;
};

static int fail_too_long(const struct parser *parser, const char *text)
{
	return pfc_parse_fail(parser, ENAMETOOLONG, "event '%.40s...' is longer than %d characters",
			      text, MAX_EVENT_TEXT);
}

/* Copies the next item to list->out without stray blanks, and notes its slashes and colons. */
static int copy_item(struct list_parser *list, struct item *item)
{
	const char *in = list->in;
	char *start = list->out, *out = start;
	unsigned int slashes = 0;

	for (;;) {
		enum char_class class;

		while ((class = class_of(*in)) == PLAIN)
			*out++ = *in++;
		if (class == END || class == BRACE ||
		    ((class == COMMA || class == NEWLINE) && slashes != 1))
			break;

		if (class == BLANK || class == NEWLINE) {
			in = skip_blanks(in + 1);
			if (out > start && class_of(out[-1]) == PLAIN && class_of(*in) == PLAIN)
				*out++ = ' ';
		} else if (class == QUOTE && slashes == 1 && out[-1] == '=' &&
			   strchr(in + 1, *in)) {
			size_t length = strchr(in + 1, *in) + 1 - in;

			out = mempcpy(out, in, length);
			in += length;
		} else {
			if (class == SLASH && slashes < 2)
				item->slash[slashes++] = out;
			item->has_colon |= class == COLON;
			*out++ = *in++;
		}
	}
	*out = '\0';
	item->all = (struct span){ start, out - start };
	list->in = in;
	list->out = out + SUFFIX_ROOM;
	list->parser.text = start;

	if (item->all.length > MAX_EVENT_TEXT)
		return fail_too_long(&list->parser, start);
	if (slashes == 1)
		return pfc_parse_fail(&list->parser, EINVAL, "event '%s' lacks its closing '/'",
				      start);
	return 0;
}

static int parse_event(struct parser *parser, const struct item *item, __u32 *modifiers)
{
	struct span name = item->all, terms, letters;
	int err = 0;

	if (!item->slash[0]) {
		if (item->has_colon)
			err = pfc_modifiers_take(parser, &name, modifiers);
		return err ?: pfc_name_resolve(parser, name);
	}

	name.length = item->slash[0] - name.text;
	terms = (struct span){ item->slash[0] + 1, item->slash[1] - item->slash[0] - 1 };
	letters = span_from(item->all, item->slash[1] + 1 - name.text);
	if (letters.length)
		err = pfc_modifiers_parse(parser, span_from(letters, *letters.text == ':'),
					  modifiers);
	if (!err)
		err = pfc_modifiers_take(parser, &name, modifiers);
	return err ?: pfc_terms_parse(parser, name, terms);
}

/* Returns the name to show: a name= term, a memory event's full name, or else the spec itself. */
static char *store_name(struct list_parser *list, char *spec)
{
	const struct perfctr_event *event = list->parser.event;
	struct span own = list->parser.own_name;
	char *name = list->out;

	if (own.length) {
		*(char *)mempcpy(name, own.text, own.length) = '\0';
		list->out += own.length + SUFFIX_ROOM;
	} else if (event->type == PERFCTR_TYPE_MEMORY && !event->cores && !event->period) {
		perfctr_memory_name(event->code[0].config, event->code[0].extra, name,
				    PERFCTR_MEMORY_NAME_SIZE);
		pfc_modifiers_append(name + strlen(name), false, event->flags & BOTH_MODES);
		list->out += PERFCTR_MEMORY_NAME_SIZE + SUFFIX_ROOM;
	} else {
		return spec;
	}
	return name;
}

static int parse_item(struct list_parser *list)
{
	struct perfctr_events *events = list->events;
	struct parser *parser = &list->parser;
	unsigned int index = events->nr;
	char *spec = list->out;
	struct item item = {};
	__u32 modifiers = 0;
	int err;

	parser->index = index;
	if (index == list->capacity)
		return pfc_parse_fail(parser, E2BIG, "too many events: a list holds at most %d",
				      PERFCTR_MAX_EVENTS);
	err = copy_item(list, &item);
	if (err)
		return err;

	parser->event = &events->event[index];
	*parser->event = (struct perfctr_event){};
	parser->own_name.length = 0;
	parser->only_cores = 0;
	parser->barred_if_precise = 0;
	err = parse_event(parser, &item, &modifiers);
	if (err)
		return err;

	parser->event->flags |= modifiers;
	list->pending[index] = (struct pending){
		.spec_needs_colon = !modifiers && !item.slash[0],
		.has_own_name = parser->own_name.length,
		.spec_length = item.all.length,
		.barred_if_precise = parser->barred_if_precise,
	};
	events->spec[index] = spec;
	events->name[index] = store_name(list, spec);
	events->nr++;
	return 0;
}

/* Counting these needs no privilege in any mode, so PERFCTR_PARSE_USER_ONLY leaves them alone. */
static bool ignores_modes(const struct list_parser *list, const struct perfctr_event *event)
{
	bool sampled = event->period || list->flags & PERFCTR_PARSE_SAMPLED;
	__u64 config = event->code[0].config;

	return event->type == PERFCTR_TYPE_SOFTWARE &&
	       (config == PERFCTR_TSC || config == PERFCTR_CPU_MIGRATIONS ||
		(config == PERFCTR_CONTEXT_SWITCHES && !sampled));
}

/* Adds the group's modifiers and the default modes to the event's flags, spec and name. */
static int finish_event(struct list_parser *list, unsigned int index, __u32 group_flags)
{
	struct perfctr_event *event = &list->events->event[index];
	char *name = list->events->name[index], *spec = list->events->spec[index];
	const struct pending *pending = &list->pending[index];
	__u32 added = group_flags & ~(event->flags | PERFCTR_EVENT_GROUPED), implied = 0;

	event->flags |= group_flags;
	if (event->flags & PERFCTR_EVENT_PRECISE)
		event->barred |= pending->barred_if_precise;
	if (!(event->flags & BOTH_MODES)) {
		if (list->flags & PERFCTR_PARSE_USER_ONLY && !ignores_modes(list, event))
			implied = PERFCTR_EVENT_USER;
		event->flags |= implied ?: BOTH_MODES;
	}
	if (!(added | implied))
		return 0;

	pfc_modifiers_append(spec + pending->spec_length, pending->spec_needs_colon,
			     added | implied);
	if (pending->has_own_name)
		pfc_modifiers_append(name + strlen(name), true, implied);
	else if (name != spec)
		pfc_modifiers_append(name + strlen(name), false, (added | implied) & BOTH_MODES);

	/* A caller may parse the spec again, so it has to stay within the limit. */
	list->parser.index = index;
	return strlen(spec) > MAX_EVENT_TEXT ? fail_too_long(&list->parser, spec) : 0;
}

/*
 * Most programs ask for a listed name with at most ":u" or ":k", and opening a set pays for the
 * parse. This shortcut parses that form in a third of the instructions. For any other form it
 * consumes nothing and returns false.
 */
static bool parse_plain_item(struct list_parser *list)
{
	struct perfctr_events *events = list->events;
	struct perfctr_event *event = &events->event[events->nr];
	const char *in = list->in;
	__u32 mode = 0;
	size_t length;

	if (events->nr == list->capacity)
		return false;
	*event = (struct perfctr_event){};
	length = pfc_symbol_prefix((struct span){ in, list->end - in }, event);
	if (!length)
		return false;
	if (in[length] == ':' && (in[length + 1] == 'u' || in[length + 1] == 'k')) {
		mode = in[length + 1] == 'u' ? PERFCTR_EVENT_USER : PERFCTR_EVENT_KERNEL;
		length += 2;
	}
	if (in[length] && in[length] != ',')
		return false;

	events->name[events->nr] = list->out;
	events->spec[events->nr++] = list->out;
	*(char *)mempcpy(list->out, in, length) = '\0';
	if (!mode && list->flags & PERFCTR_PARSE_USER_ONLY && !ignores_modes(list, event)) {
		mode = PERFCTR_EVENT_USER;
		pfc_modifiers_append(list->out + length, true, mode);
	}
	event->flags = mode ?: BOTH_MODES;
	list->in += length + !!in[length];
	list->out += length + SUFFIX_ROOM;
	return true;
}

/* Skips separators and empty items, and gives the character that follows them. */
static char skip_to_item(struct list_parser *list)
{
	enum char_class class;

	while ((class = class_of(*list->in)) == COMMA || class == BLANK || class == NEWLINE)
		list->in++;
	return *list->in;
}

static int fail_syntax(struct list_parser *list, const char *problem)
{
	list->parser.index = -1;
	return pfc_parse_fail(&list->parser, EINVAL, "%s: write a group as {cycles,instructions}:u",
			      problem);
}

static int parse_group_modifiers(struct list_parser *list, __u32 *modifiers)
{
	struct item item = {};
	int err = copy_item(list, &item);

	if (err || !item.all.length)
		return err;
	if (*item.all.text != ':')
		return fail_syntax(list, "a ',' or ':' is missing after '}'");
	list->parser.text = "{...}";
	list->parser.index = -1;
	return pfc_modifiers_parse(&list->parser, span_from(item.all, 1), modifiers);
}

static int parse_group(struct list_parser *list)
{
	unsigned int first = list->events->nr;
	__u32 modifiers = 0;
	char *out;
	int err;

	for (list->in++; skip_to_item(list) != '}';) {
		if (!*list->in)
			return fail_syntax(list, "a '{' lacks its '}'");
		if (*list->in == '{')
			return fail_syntax(list, "a group can't hold another");
		err = parse_item(list);
		if (err)
			return err;
	}
	list->in++;

	/* The space for the modifiers' text is reused, or many empty groups would overrun the block. */
	out = list->out;
	err = parse_group_modifiers(list, &modifiers);
	list->out = out;

	for (unsigned int i = first; i < list->events->nr && !err; i++)
		err = finish_event(list, i, modifiers | (i > first ? PERFCTR_EVENT_GROUPED : 0));
	return err;
}

static int parse_list(struct list_parser *list)
{
	char next;

	if (*list->in == *BYTE_ORDER_MARK &&
	    !strncmp(list->in, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		list->in += strlen(BYTE_ORDER_MARK);

	while ((next = skip_to_item(list))) {
		int err;

		if (parse_plain_item(list))
			continue;
		if (next == '}')
			return fail_syntax(list, "a '}' lacks its '{'");
		if (next == '{')
			err = parse_group(list);
		else
			err = parse_item(list) ?: finish_event(list, list->events->nr - 1, 0);
		if (err)
			return err;
		if (*list->in == '{')
			return fail_syntax(list, "a ',' is missing before '{'");
	}
	if (!list->events->nr)
		return pfc_parse_fail(
			&list->parser, EINVAL,
			"the list of events is empty: 'perfctr list' shows their names");
	return 0;
}

/* One block holds the header, the three arrays and the texts, so that one free() frees them all. */
static int allocate_events(struct list_parser *list, size_t length)
{
	/* An event takes at least two characters and a separator. */
	size_t capacity = MIN(length / 3 + 1, PERFCTR_MAX_EVENTS);
	size_t each = sizeof(struct perfctr_event) + 2 * (sizeof(char *) + SUFFIX_ROOM) +
		      PERFCTR_MEMORY_NAME_SIZE;
	struct perfctr_events *events =
		malloc(sizeof(*events) + capacity * each + 2 * length + SUFFIX_ROOM);

	if (!events)
		return pfc_parse_fail(&list->parser, ENOMEM, "no memory for the list of events");
	events->nr = 0;
	events->event = (struct perfctr_event *)(events + 1);
	events->name = (char **)(events->event + capacity);
	events->spec = events->name + capacity;
	list->out = (char *)(events->spec + capacity);
	list->capacity = capacity;
	list->events = events;
	return 0;
}

static int parse_text(struct list_parser *list)
{
	size_t length = strnlen(list->in, MAX_LIST_TEXT + 1);

	if (list->flags & ~(PERFCTR_PARSE_USER_ONLY | PERFCTR_PARSE_SAMPLED))
		return pfc_parse_fail(&list->parser, EINVAL, "unknown parser flags %#x",
				      list->flags);
	if (length > MAX_LIST_TEXT)
		return pfc_parse_fail(&list->parser, E2BIG,
				      "the list of events is longer than %d characters",
				      MAX_LIST_TEXT);
	list->end = list->in + length;
	return allocate_events(list, length) ?: parse_list(list);
}

struct perfctr_events *perfctr_parse(const char *events, const char *cpu_type, unsigned int flags,
				     struct perfctr_error *error)
{
	struct list_parser list;
	int err;

	list.parser = (struct parser){ .error = error, .index = -1 };
	list.flags = flags;
	list.in = events ?: "";
	list.events = NULL;
	if (cpu_type) {
		list.parser.named_type = pfc_cpu_type(cpu_type, error);
		if (!list.parser.named_type)
			return NULL;
	}
	err = parse_text(&list);
	if (err) {
		free(list.events);
		errno = -err;
		return NULL;
	}
	return list.events;
}

void perfctr_events_free(struct perfctr_events *events)
{
	free(events);
}
