// SPDX-License-Identifier: LGPL-2.1-or-later
/* Events with terms: cpu/event=0xc0,umask=0/, cpu_atom/cycles/ and cycles/period=100000/. */
#include <errno.h>
#include <string.h>

#include "names.h"

#define AMD_EVENT_HIGH (0xfULL << 32)

/* What a term sets. The terms are applied in this order, so fields override config. */
enum slot {
	SLOT_CONFIG,
	SLOT_EVENT,
	SLOT_UMASK,
	SLOT_EDGE,
	SLOT_PC,
	SLOT_ANY,
	SLOT_INV,
	SLOT_CMASK,
	SLOT_EQ,
	SLOT_EXTRA,
	SLOT_PERIOD,
	SLOT_NAME,
	NR_TERM_SLOTS
};

#define SELECT_SLOTS ((1U << SLOT_EXTRA) - 1)

struct term {
	struct span key;
	enum slot slot;
	__u64 least, most;
	__u64 field; /* the bits of the select word that take the value's, lowest first */
	__u32 flags;
};

static const struct term known_terms[] = {
	{ SPAN("event"), SLOT_EVENT, .most = 0xfff, .field = 0xff },
	{ SPAN("umask"), SLOT_UMASK, .most = 0xffff, .field = 0xff00 | 0xffULL << 40 },
	{ SPAN("edge"), SLOT_EDGE, .most = 1, .field = 1ULL << 18 },
	{ SPAN("pc"), SLOT_PC, .most = 1, .field = 1ULL << 19 },
	{ SPAN("any"), SLOT_ANY, .most = 1, .field = 1ULL << 21 },
	{ SPAN("inv"), SLOT_INV, .most = 1, .field = 1ULL << 23 },
	{ SPAN("cmask"), SLOT_CMASK, .most = 0xff, .field = 0xffULL << 24 },
	{ SPAN("eq"), SLOT_EQ, .most = 1, .field = 1ULL << 36 },
	{ SPAN("config"), SLOT_CONFIG, .most = ~0ULL, .field = ~0ULL },
	{ SPAN("config1"), SLOT_EXTRA, .most = ~0ULL },
	{ SPAN("offcore_rsp"), SLOT_EXTRA, .most = ~0ULL },
	{ SPAN("ldlat"), SLOT_EXTRA, .least = MIN_LDLAT, .most = MAX_LDLAT },
	{ SPAN("frontend"), SLOT_EXTRA, .most = 0xffffff },
	{ SPAN("period"), SLOT_PERIOD, .least = 1, .most = PERFCTR_MAX_PERIOD },
	{ SPAN("freq"), SLOT_PERIOD, .least = 1, .most = PERFCTR_MAX_PERIOD,
	  .flags = PERFCTR_EVENT_FREQUENCY },
	{ SPAN("name"), .slot = SLOT_NAME },
};

/* perf's names for the PMUs. */
static const struct {
	struct span name;
	__u32 cores;
} pmus[] = {
	{ SPAN("cpu"), 0 },
	{ SPAN("cpu_core"), 1U << PERFCTR_CORE_MAIN },
	{ SPAN("cpu_atom"), 1U << PERFCTR_CORE_EFFICIENT },
	{ SPAN("cpu_lowpower"), 1U << PERFCTR_CORE_LOW_POWER },
};

struct terms {
	struct span event_name;
	unsigned int given; /* bit per slot */
	const struct term *term[NR_TERM_SLOTS];
	__u64 value[NR_TERM_SLOTS];
};

static bool is_quote(char c)
{
	return c == '\'' || c == '"';
}

/* Takes the text up to the next comma that isn't in quotes off the front of `rest`. */
static struct span take_term(struct span *rest)
{
	struct span term = { rest->text, 0 };

	while (term.length < rest->length && term.text[term.length] != ',') {
		char c = term.text[term.length++];
		struct span after = span_from(*rest, term.length);
		bool opens = is_quote(c) && term.length > 1 && term.text[term.length - 2] == '=';
		const char *close = opens ? memchr(after.text, c, after.length) : NULL;

		if (close)
			term.length = close + 1 - term.text;
	}
	*rest = span_from(*rest, term.length + (term.length < rest->length));
	return term;
}

static int fail_unknown_term(const struct parser *parser, struct span key)
{
	struct nearest nearest;

	pfc_nearest_init(&nearest, key);
	for (size_t i = 0; i < ARRAY_SIZE(known_terms); i++)
		pfc_nearest_consider(&nearest, known_terms[i].key.text);
	if (*nearest.name)
		return pfc_parse_fail(parser, EINVAL, "unknown term '%.*s': did you mean '%s'?",
				      SPAN_ARGS(key), nearest.name);
	return pfc_parse_fail(parser, EINVAL,
			      "unknown term '%.*s' in '%s': perfctr-list(1) has the terms",
			      SPAN_ARGS(key), parser->text);
}

static int read_name(struct parser *parser, struct span value)
{
	if (value.length && is_quote(*value.text)) {
		if (value.length < 2 || value.text[value.length - 1] != *value.text)
			return pfc_parse_fail(parser, EINVAL,
					      "the name in '%s' lacks its closing quote",
					      parser->text);
		value = (struct span){ value.text + 1, value.length - 2 };
	}
	if (!value.length)
		return pfc_parse_fail(parser, EINVAL, "the name in '%s' is empty", parser->text);
	parser->own_name = value;
	return 0;
}

static int read_number(const struct parser *parser, const struct term *term, struct span value,
		       __u64 *number)
{
	if (!pfc_span_to_number(value, 10, number))
		return pfc_parse_fail(parser, EINVAL,
				      "%s in '%s' needs a 64-bit number, in decimal or after 0x",
				      term->key.text, parser->text);
	if (*number < term->least || *number > term->most)
		return pfc_parse_fail(parser, ERANGE, "%s in '%s' must be from %llu to %llu",
				      term->key.text, parser->text, term->least, term->most);
	return 0;
}

static const struct term *find_term(struct span key)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_terms); i++)
		if (span_is(key, known_terms[i].key))
			return &known_terms[i];
	return NULL;
}

static int read_term(struct parser *parser, struct terms *terms, struct span text)
{
	const char *equals = memchr(text.text, '=', text.length);
	struct span key = { text.text, equals ? (size_t)(equals - text.text) : text.length };
	struct span value = span_from(text, key.length + !!equals);
	const struct term *term = find_term(key);

	if (!term) {
		/* A vendor's name may end in one of libpfm4's attributes, such as ":c=1". */
		bool is_name = !equals || memchr(key.text, ':', key.length);

		if (!is_name || terms->event_name.length || terms->given & 1U << SLOT_EVENT)
			return fail_unknown_term(parser, key);
		terms->event_name = text;
		/* perf prints a hybrid's events as cpu_core/cycles:u/. */
		return pfc_modifiers_take(parser, &terms->event_name, &parser->event->flags);
	}
	if (terms->given & 1U << term->slot)
		return pfc_parse_fail(parser, EINVAL, "%s in '%s' would overwrite the earlier %s",
				      term->key.text, parser->text,
				      terms->term[term->slot]->key.text);
	terms->given |= 1U << term->slot;
	terms->term[term->slot] = term;
	if (term->slot == SLOT_NAME)
		return read_name(parser, value);
	if (!equals && term->most == 1)
		value = (struct span)SPAN("1");
	return read_number(parser, term, value, &terms->value[term->slot]);
}

/* The head is a PMU, or else the event's name. */
static int read_head(struct parser *parser, struct terms *terms, struct span head)
{
	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++) {
		__u32 cores = pmus[i].cores, present;

		if (!span_is(head, pmus[i].name))
			continue;
		if (!cores)
			return 0;
		present = pfc_cpu_cores(parser_cpu(parser));
		if (!(present & cores) || present == cores)
			return pfc_parse_fail(parser, EOPNOTSUPP,
					      "CPU type %s has no %s: write cpu/.../ for '%s'",
					      parser_cpu(parser)->name, pmus[i].name.text,
					      parser->text);
		parser->only_cores = cores;
		return 0;
	}
	terms->event_name = head;
	return pfc_name_resolve(parser, head);
}

/* A field can only change a select word, so a table's event has to become a raw one first. */
static int make_raw(const struct parser *parser)
{
	struct perfctr_event *event = parser->event;
	const struct perfctr_code named = event->code[0];
	const struct cpu_type *type;
	__u32 cores;

	if (event->type == PERFCTR_TYPE_RAW)
		return 0;
	if (event->type == PERFCTR_TYPE_SOFTWARE || event->type == PERFCTR_TYPE_MEMORY)
		return pfc_parse_fail(parser, EINVAL,
				      "'%s' takes no terms but %speriod, freq and name",
				      parser->text,
				      is_load_event(event->type, named.config) ? "ldlat, " : "");

	type = parser_cpu(parser);
	cores = parser->only_cores ?: pfc_cpu_cores(type);
	event->code[0] = (struct perfctr_code){};
	for_each_core(core, cores) {
		event->code[core] = named;
		if (!pfc_table_encode(type->tables[core], event->type, &event->code[core]))
			return pfc_parse_fail(parser, EOPNOTSUPP,
					      "CPU type %s has no encoding for '%s' to build on",
					      type->name, parser->text);
	}
	event->type = PERFCTR_TYPE_RAW;
	event->cores = pfc_cpu_cores(type) == 1 ? 0 : cores;
	return 0;
}

static __u64 deposit(__u64 word, __u64 field, __u64 value)
{
	word &= ~field;
	for (; value; value >>= 1, field &= field - 1)
		if (value & 1)
			word |= field & -field;
	return word;
}

/* Where AMD keeps an event number's high bits, Intel has flags that would silently be set. */
static bool has_wide_events(const struct parser *parser)
{
	struct core_pmu pmu;

	event_table_typical_pmu(parser_cpu(parser)->tables[PERFCTR_CORE_MAIN], &pmu);
	return (events_select_mask(&pmu) & AMD_EVENT_HIGH) == AMD_EVENT_HIGH;
}

static int apply_field(const struct parser *parser, const struct term *term, __u64 value)
{
	struct perfctr_event *event = parser->event;
	__u64 field = term->field;

	if (term->slot == SLOT_EVENT && (value > 0xff || event->code[0].config & AMD_EVENT_HIGH)) {
		if (has_wide_events(parser))
			field |= AMD_EVENT_HIGH;
		else if (value > 0xff)
			return pfc_parse_fail(parser, ERANGE,
					      "event in '%s' must be from 0 to 255 on CPU type %s",
					      parser->text, parser_cpu(parser)->name);
	}
	for_each_core(core, event->cores ?: 1) {
		struct perfctr_code *code = &event->code[core];

		if (term->slot == SLOT_EXTRA)
			code->extra = value;
		else
			code->config = deposit(code->config, field, value);
	}
	return 0;
}

static int apply_encoding(const struct parser *parser, const struct terms *terms)
{
	const struct perfctr_event *event = parser->event;
	bool is_threshold = terms->term[SLOT_EXTRA] &&
			    terms->term[SLOT_EXTRA]->least == MIN_LDLAT &&
			    is_load_event(event->type, event->code[0].config);
	int err = 0;

	if (terms->given & SELECT_SLOTS || (terms->term[SLOT_EXTRA] && !is_threshold))
		err = make_raw(parser);
	for (unsigned int slot = 0; slot <= SLOT_EXTRA && !err; slot++)
		if (terms->term[slot])
			err = apply_field(parser, terms->term[slot], terms->value[slot]);
	return err;
}

static int restrict_to_core(const struct parser *parser)
{
	struct perfctr_event *event = parser->event;
	const struct perfctr_code code = event->code[0];

	if (!parser->only_cores || event->cores)
		return 0;
	if (event->type == PERFCTR_TYPE_SOFTWARE)
		return pfc_parse_fail(parser, EINVAL,
				      "'%s' is a software event, which belongs to no core type",
				      parser->text);
	event->cores = parser->only_cores;
	event->code[0] = (struct perfctr_code){};
	event->code[__builtin_ctz(event->cores)] = code;
	return 0;
}

int pfc_terms_parse(struct parser *parser, struct span head, struct span list)
{
	struct perfctr_event *event = parser->event;
	struct terms terms = {};
	int err = read_head(parser, &terms, head);

	while (list.length && !err) {
		struct span text = take_term(&list);

		if (text.length)
			err = read_term(parser, &terms, text);
	}
	if (err)
		return err;

	if (!terms.event_name.length && !terms.term[SLOT_EVENT] && !terms.term[SLOT_CONFIG])
		return pfc_parse_fail(parser, EINVAL,
				      "'%s' needs event=, config= or an event's name",
				      parser->text);
	if (!terms.event_name.length)
		event->type = PERFCTR_TYPE_RAW;
	else if (terms.event_name.text != head.text)
		err = pfc_name_resolve(parser, terms.event_name);
	if (err)
		return err;

	if (terms.term[SLOT_PERIOD]) {
		event->period = terms.value[SLOT_PERIOD];
		event->flags |= terms.term[SLOT_PERIOD]->flags;
	}
	return apply_encoding(parser, &terms) ?: restrict_to_core(parser);
}
