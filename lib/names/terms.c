// SPDX-License-Identifier: LGPL-2.1-or-later
/* Events with terms: cpu/event=0xc0,umask=0/, cpu_atom/cycles/ and cycles/period=100000/. */
#include <errno.h>
#include <string.h>

#include "modifiers.h"
#include "nearest.h"
#include "resolve.h"
#include "select_word.h"
#include "symbols.h"
#include "terms.h"

/* What a term sets. The terms are applied in this order, so fields override config. */
enum setting {
	SETS_CONFIG,
	SETS_EVENT,
	SETS_UMASK,
	SETS_EDGE,
	SETS_PC,
	SETS_ANY,
	SETS_INV,
	SETS_CMASK,
	SETS_EQ,
	SETS_EXTRA,
	SETS_PERIOD,
	SETS_NAME,
	NR_SETTINGS
};

#define SELECT_SETTINGS ((1U << SETS_EXTRA) - 1)

struct term {
	struct span key;
	enum setting setting;
	__u64 least, most;
	__u64 field; /* the bits of the select word that receive the value, lowest first */
	__u32 flags;
};

static const struct term known_terms[] = {
	{ SPAN("event"), SETS_EVENT, .most = 0xfff, .field = SELECT_EVENT },
	{ SPAN("umask"), SETS_UMASK, .most = 0xffff, .field = SELECT_UMASK | SELECT_UMASK2 },
	{ SPAN("edge"), SETS_EDGE, .most = 1, .field = SELECT_EDGE },
	{ SPAN("pc"), SETS_PC, .most = 1, .field = SELECT_PIN_CONTROL },
	{ SPAN("any"), SETS_ANY, .most = 1, .field = SELECT_ANY_THREAD },
	{ SPAN("inv"), SETS_INV, .most = 1, .field = SELECT_INVERT },
	{ SPAN("cmask"), SETS_CMASK, .most = 0xff, .field = SELECT_CMASK },
	{ SPAN("eq"), SETS_EQ, .most = 1, .field = SELECT_EQUAL },
	{ SPAN("config"), SETS_CONFIG, .most = ~0ULL, .field = ~0ULL },
	{ SPAN("config1"), SETS_EXTRA, .most = ~0ULL },
	{ SPAN("offcore_rsp"), SETS_EXTRA, .most = ~0ULL },
	{ SPAN("ldlat"), SETS_EXTRA, .least = MIN_LDLAT, .most = MAX_LDLAT },
	{ SPAN("frontend"), SETS_EXTRA, .most = 0xffffff },
	{ SPAN("period"), SETS_PERIOD, .least = 1, .most = PERFCTR_MAX_PERIOD },
	{ SPAN("freq"), SETS_PERIOD, .least = 1, .most = PERFCTR_MAX_PERIOD,
	  .flags = PERFCTR_EVENT_FREQUENCY },
	{ SPAN("name"), .setting = SETS_NAME },
};

#define FOR_SAMPLES "it sets up one event's samples, and a set treats all its samples alike"
#define FOR_TRACES "it is for hardware traces, which the module lacks"
#define FOR_BITS "it sets bits that the module never allows"
#define FOR_TARGET "all events of a set have one target"
#define FOR_STAT "only 'perfctr stat' takes it"

/* The terms that perf has and we lack. They are refused by name, so that none is taken for a typo. */
static const struct perf_term {
	const char *key, *reason;
} perf_terms[] = {
	{ "acr_mask", FOR_BITS },	 { "aux-action", FOR_TRACES },
	{ "aux-output", FOR_TRACES },	 { "aux-sample-size", FOR_TRACES },
	{ "branch_type", FOR_SAMPLES },	 { "call-graph", FOR_SAMPLES },
	{ "config2", FOR_BITS },	 { "config3", FOR_BITS },
	{ "config4", FOR_BITS },	 { "cpu", FOR_STAT },
	{ "driver-config", FOR_TRACES }, { "in_tx", FOR_BITS },
	{ "in_tx_cp", FOR_BITS },	 { "inherit", FOR_TARGET },
	{ "max-stack", FOR_SAMPLES },	 { "metric-id", FOR_STAT },
	{ "no-inherit", FOR_TARGET },	 { "no-overwrite", FOR_SAMPLES },
	{ "nr", FOR_SAMPLES },		 { "overwrite", FOR_SAMPLES },
	{ "percore", FOR_STAT },	 { "ratio-to-prev", FOR_BITS },
	{ "snoop_rsp", FOR_BITS },	 { "stack-size", FOR_SAMPLES },
	{ "time", FOR_SAMPLES },
};

struct terms {
	struct span event_name;
	unsigned int given; /* a bit for each setting */
	const struct term *term[NR_SETTINGS];
	__u64 value[NR_SETTINGS];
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

static int read_shown_name(struct parser *parser, struct span value)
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

static const struct perf_term *find_perf_term(struct span key)
{
	for (size_t i = 0; i < ARRAY_SIZE(perf_terms); i++)
		if (span_is(key, span_of(perf_terms[i].key)))
			return &perf_terms[i];
	return NULL;
}

/* Reads text that is no term. It is the event's name, unless the event is known already. */
static int read_event_name(struct parser *parser, struct terms *terms, struct span text,
			   struct span key)
{
	/* A vendor's name may end in one of libpfm4's attributes, such as ":c=1". */
	bool may_be_name = key.length == text.length || span_has(key, ':');
	const struct perf_term *perfs = find_perf_term(key);
	struct perfctr_event other = {};
	struct parser trial = { .named_type = parser->named_type,
				.text = parser->text,
				.event = &other };

	if (perfs)
		return pfc_parse_fail(parser, EINVAL,
				      "perf's term '%s' is not supported: %s; leave it out of '%s'",
				      perfs->key, perfs->reason, parser->text);
	if (!may_be_name)
		return fail_unknown_term(parser, key);
	if (!terms->event_name.length && !terms->term[SETS_EVENT]) {
		terms->event_name = text;
		/* perf prints a hybrid's events as cpu_core/cycles:u/. */
		return pfc_modifiers_take(parser, &terms->event_name, &parser->event->flags);
	}
	if (pfc_name_resolve(&trial, text))
		return fail_unknown_term(parser, key);
	return pfc_parse_fail(parser, EINVAL,
			      "'%s' names a second event, '%.*s': put that after the closing '/' "
			      "and a comma",
			      parser->text, SPAN_ARGS(text));
}

static int read_term(struct parser *parser, struct terms *terms, struct span text)
{
	const char *equals = memchr(text.text, '=', text.length);
	struct span key = { text.text, equals ? (size_t)(equals - text.text) : text.length };
	struct span value = span_from(text, key.length + !!equals);
	const struct term *term = find_term(key);

	if (!term)
		return read_event_name(parser, terms, text, key);
	if (terms->given & 1U << term->setting)
		return pfc_parse_fail(parser, EINVAL, "%s in '%s' would overwrite the earlier %s",
				      term->key.text, parser->text,
				      terms->term[term->setting]->key.text);
	terms->given |= 1U << term->setting;
	terms->term[term->setting] = term;
	if (term->setting == SETS_NAME)
		return read_shown_name(parser, value);
	if (!equals && term->most == 1)
		value = (struct span)SPAN("1");
	return read_number(parser, term, value, &terms->value[term->setting]);
}

/* The head is a PMU, or else the event's name. */
static int read_head(struct parser *parser, struct terms *terms, struct span head)
{
	if (span_is(head, (struct span)SPAN("cpu")))
		return 0;
	for (unsigned int core = 0; core <= PERFCTR_CORE_LOW_POWER; core++) {
		__u32 present;

		if (!span_is(head, span_of(pfc_core_pmu_name(core))))
			continue;
		present = pfc_cpu_cores(parser_cpu(parser));
		if (present == 1 || !(present & 1U << core))
			return pfc_parse_fail(parser, EOPNOTSUPP,
					      "CPU type %s has no %s: write cpu/.../ for '%s'",
					      parser_cpu(parser)->name, pfc_core_pmu_name(core),
					      parser->text);
		parser->only_cores = 1U << core;
		return 0;
	}
	terms->event_name = head;
	return pfc_name_resolve(parser, head);
}

/* Turns a generic, cache or top-down event into a raw one, whose select word terms can change. */
static int make_event_raw(const struct parser *parser)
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

/* Replaces the bits of `field` in `word` with the value. The field need not be contiguous. */
static __u64 replace_field(__u64 word, __u64 field, __u64 value)
{
	word &= ~field;
	for (; value; value >>= 1, field &= field - 1)
		if (value & 1)
			word |= field & -field;
	return word;
}

/* Whether event numbers have 12 bits. Intel uses the place of AMD's upper four for flags. */
static bool has_wide_events(const struct parser *parser)
{
	struct core_pmu pmu;

	event_table_typical_pmu(parser_cpu(parser)->tables[PERFCTR_CORE_MAIN], &pmu);
	return (events_select_mask(&pmu) & SELECT_AMD_EVENT_HIGH) == SELECT_AMD_EVENT_HIGH;
}

static int apply_term(const struct parser *parser, const struct term *term, __u64 value)
{
	struct perfctr_event *event = parser->event;
	__u64 field = term->field;

	if (term->setting == SETS_CONFIG)
		value &= ~SELECT_CONTROL;
	if (term->setting == SETS_EVENT &&
	    (value > 0xff || event->code[0].config & SELECT_AMD_EVENT_HIGH)) {
		if (has_wide_events(parser))
			field |= SELECT_AMD_EVENT_HIGH;
		else if (value > 0xff)
			return pfc_parse_fail(parser, ERANGE,
					      "event in '%s' must be from 0 to 255 on CPU type %s",
					      parser->text, parser_cpu(parser)->name);
	}
	for_each_core(core, event->cores ?: 1) {
		struct perfctr_code *code = &event->code[core];

		if (term->setting == SETS_EXTRA)
			code->extra = value;
		else
			code->config = replace_field(code->config, field, value);
	}
	return 0;
}

static int apply_encoding_terms(const struct parser *parser, const struct terms *terms)
{
	const struct perfctr_event *event = parser->event;
	bool is_threshold = terms->term[SETS_EXTRA] &&
			    terms->term[SETS_EXTRA]->least == MIN_LDLAT &&
			    is_load_event(event->type, event->code[0].config);
	int err = 0;

	if (terms->given & SELECT_SETTINGS || (terms->term[SETS_EXTRA] && !is_threshold))
		err = make_event_raw(parser);
	for (unsigned int setting = 0; setting <= SETS_EXTRA && !err; setting++)
		if (terms->term[setting])
			err = apply_term(parser, terms->term[setting], terms->value[setting]);
	return err;
}

static int restrict_to_core(const struct parser *parser)
{
	struct perfctr_event *event = parser->event;
	const struct perfctr_code code = event->code[0];

	if (!parser->only_cores || event->cores)
		return 0;
	if (event->type == PERFCTR_TYPE_SOFTWARE)
		return pfc_parse_fail(
			parser, EINVAL,
			"'%s' is a software event, which belongs to no core type: write cpu/.../",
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

	if (!terms.event_name.length && !terms.term[SETS_EVENT] && !terms.term[SETS_CONFIG])
		return pfc_parse_fail(parser, EINVAL,
				      "'%s' needs event=, config= or an event's name",
				      parser->text);
	if (!terms.event_name.length)
		event->type = PERFCTR_TYPE_RAW;
	else if (terms.event_name.text != head.text)
		err = pfc_name_resolve(parser, terms.event_name);
	if (err)
		return err;

	if (terms.term[SETS_PERIOD]) {
		event->period = terms.value[SETS_PERIOD];
		event->flags |= terms.term[SETS_PERIOD]->flags;
	}
	return apply_encoding_terms(parser, &terms) ?: restrict_to_core(parser);
}
