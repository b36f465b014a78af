// SPDX-License-Identifier: LGPL-2.1-or-later
/* The arguments of record's flags, in perf's syntax. */
#include <ctype.h>
#include <limits.h>
#include <sys/param.h>
#include <unistd.h>

#include "arguments.h"
#include "perf_config.h"
#include "text.h"

struct unit {
	const char *suffix;
	uint64_t factor;
};

static const struct unit size_units[] = {
	{ "B", 1 }, { "K", 1 << 10 }, { "M", 1 << 20 }, { "G", 1 << 30 }, { NULL, 0 },
};

static const struct unit time_units[] = {
	{ "s", NSEC_PER_SEC },
	{ "m", 60 * NSEC_PER_SEC },
	{ "h", 3600 * NSEC_PER_SEC },
	{ "d", 86400 * NSEC_PER_SEC },
	{ NULL, 0 },
};

bool is_word(const char *text, const char *word)
{
	text += strspn(text, SPACES);
	if (strncasecmp(text, word, strlen(word)))
		return false;
	text += strlen(word);
	return !text[strspn(text, SPACES)];
}

/* The value of a number with one of these units, or 0 if the text is no such thing. */
static uint64_t value_with_unit(const char *text, const struct unit *units)
{
	uint64_t number;
	char *end;

	text += strspn(text, SPACES);
	number = strtoull(text, &end, 10);
	for (const struct unit *unit = units; unit->suffix && isdigit((unsigned char)*text); unit++)
		if (is_word(end, unit->suffix) && number <= INT64_MAX / unit->factor)
			return number * unit->factor;
	return 0;
}

uint64_t parse_size(const char *option, const char *text)
{
	uint64_t size = value_with_unit(text, size_units);

	if (!size && text[strspn(text, "0123456789" SPACES)])
		die("%s takes a size such as 500K, 20M or 1G, not '%s'", option, text);
	return size ?: parse_number(option, text, 0, INT64_MAX);
}

unsigned int parse_pages(const char *text)
{
	/* In 0x1b the last letter is a digit. */
	uint64_t size = strcasestr(text, "0x") ? 0 : value_with_unit(text, size_units);
	uint64_t asked = howmany(size, getpagesize());
	unsigned int pages = 1;

	if (strchr(text, ','))
		die("-m's second size is not supported: it needs a hardware trace such as Intel PT, which the module lacks");
	if (asked > PERFCTR_MAX_RING_PAGES)
		die("-m takes at most %d pages or %dM, not '%s'", PERFCTR_MAX_RING_PAGES,
		    PERFCTR_MAX_RING_PAGES / ((1 << 20) / getpagesize()), text);
	if (!asked)
		asked = parse_number("apart from a size such as 16M, -m", text, 1,
				     PERFCTR_MAX_RING_PAGES);
	while (pages < asked)
		pages *= 2;
	return pages;
}

uint32_t parse_stack_size(const char *option, const char *text)
{
	return roundup(parse_number(option, text, 1, PERFCTR_MAX_STACK_SIZE), sizeof(uint64_t));
}

void parse_call_graph(const char *option, const char *text, struct call_graph *graph)
{
	char *copy = must(strdup(text)), *rest = copy, *mode = strsep(&rest, ","), *word;

	if (is_word(mode, "lbr"))
		die("%s lbr is not supported: it needs the last branch records (LBR), which the module lacks; use dwarf or fp",
		    option);
	if (is_word(mode, "dwarf")) {
		graph->unwinding = UNWIND_DWARF;
		if (rest)
			graph->stack_size = parse_stack_size("the size after dwarf", rest);
	} else if (is_word(mode, "fp")) {
		graph->unwinding = UNWIND_FRAME_POINTERS;
		/* With "defer" perf walks the same frames, only later. */
		while ((word = strsep(&rest, ",")))
			if (!is_word(word, "defer"))
				graph->max_frames = parse_number("the depth after fp", word, 1,
								 PERFCTR_MAX_STACK);
	} else if (is_word(text, "no") || is_word(text, "none")) {
		graph->unwinding = UNWIND_NONE;
	} else {
		die("%s takes fp[,FRAMES] or dwarf[,BYTES], not '%s'", option, text);
	}
	free(copy);
}

struct call_graph configured_call_graph(void)
{
	char *mode = perf_setting("call-graph", "record-mode") ?:
								 perf_setting("record", "call-graph");
	char *size = perf_setting("call-graph", "dump-size");
	struct call_graph graph = { .unwinding = UNWIND_FRAME_POINTERS };

	if (size)
		graph.stack_size = parse_stack_size("call-graph.dump-size of perf config", size);
	if (mode)
		parse_call_graph("perf config's call-graph", mode, &graph);
	free(mode);
	free(size);
	return graph;
}

/* By perf's numbers. */
static const char *const register_names[] = {
	"AX", "BX", "CX",	 "DX", "SI",  "DI",  "BP",  "SP",  "IP",  "FLAGS",
	"CS", "SS", [16] = "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15",
};

static _Noreturn void list_registers(void)
{
	fputs("available registers:", stdout);
	for (size_t i = 0; i < ARRAY_SIZE(register_names); i++)
		if (register_names[i])
			printf(" %s", register_names[i]);
	putchar('\n');
	exit(EXIT_SUCCESS);
}

static uint64_t register_bit(const char *name)
{
	if (is_word(name, "?"))
		list_registers();
	for (size_t i = 0; i < ARRAY_SIZE(register_names); i++)
		if (register_names[i] && is_word(name, register_names[i]))
			return 1ULL << i;
	die("a sample has no register '%s': --user-regs=? lists them", name);
}

uint64_t parse_registers(const char *list)
{
	char *copy = must(strdup(list ?: "")), *rest = copy, *word;
	uint64_t mask = 0;

	while ((word = strtok_r(rest, "," SPACES, &rest)))
		mask |= register_bit(word);
	free(copy);
	return mask ?: PERFCTR_USER_REGS;
}

static const struct {
	clockid_t id;
	const char *name, *short_name;
} clocks[] = {
	[PERFCTR_CLOCK_MONOTONIC] = { CLOCK_MONOTONIC, "monotonic", "mono" },
	[PERFCTR_CLOCK_MONOTONIC_RAW] = { CLOCK_MONOTONIC_RAW, "monotonic_raw", "raw" },
	[PERFCTR_CLOCK_REALTIME] = { CLOCK_REALTIME, "realtime", "real" },
	[PERFCTR_CLOCK_BOOTTIME] = { CLOCK_BOOTTIME, "boottime", "boot" },
	[PERFCTR_CLOCK_TAI] = { CLOCK_TAI, "tai", "tai" },
};

clockid_t parse_clock(const char *text)
{
	const char *name = text + strspn(text, SPACES);

	if (!strncasecmp(name, "CLOCK_", strlen("CLOCK_")))
		name += strlen("CLOCK_");
	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		char number[16];

		snprintf(number, sizeof(number), "%d", clocks[i].id);
		if (is_word(name, clocks[i].name) || is_word(name, clocks[i].short_name) ||
		    is_word(text, number))
			return clocks[i].id;
	}
	die("-k takes monotonic, monotonic_raw, realtime, boottime or tai, or its number, not '%s'",
	    text);
}

enum perfctr_clock clock_in_abi(clockid_t clock)
{
	enum perfctr_clock number = 0;

	while (clocks[number].id != clock)
		number++;
	return number;
}

static void add_time(struct delay *delay, const char *text)
{
	uint64_t ns = parse_number("each time after -D", text, 0, INT_MAX) * NSEC_PER_MSEC;

	if (delay->nr && ns <= delay->ns[delay->nr - 1])
		die("the times after -D must rise, as in 10-20,30-40");
	delay->ns = must(reallocarray(delay->ns, delay->nr + 1, sizeof(ns)));
	delay->ns[delay->nr++] = ns;
}

static void add_ranges(struct delay *delay, const char *text)
{
	char *copy = must(strdup(text)), *rest = copy, *range;

	while ((range = strsep(&rest, ","))) {
		add_time(delay, strsep(&range, "-"));
		if (!range)
			die("-D takes milliseconds, -1, or ranges such as 10-20,30-40, not '%s'",
			    text);
		add_time(delay, range);
	}
	free(copy);
}

bool parse_delay(const char *text, struct delay *delay)
{
	delay->nr = 0;
	if (is_word(text, "-1"))
		return true;
	if (is_word(text, "0"))
		return false;
	if (strpbrk(text, ",-"))
		add_ranges(delay, text);
	else
		add_time(delay, text);
	return delay->ns[0];
}

unsigned int parse_synth(const char *list)
{
	char *copy = must(strdup(list)), *rest = copy, *word;
	unsigned int kinds = 0;

	while ((word = strsep(&rest, ","))) {
		if (is_word(word, "task"))
			kinds |= SYNTH_TASKS;
		else if (is_word(word, "mmap"))
			kinds |= SYNTH_TASKS | SYNTH_MAPPINGS;
		else if (is_word(word, "cgroup"))
			kinds |= SYNTH_CGROUPS;
		else if (is_word(word, "all"))
			kinds |= SYNTH_ALL;
		else if (!is_word(word, "no") && !is_word(word, "none"))
			die("--synth takes task, mmap, cgroup, all or no, not '%s'", word);
	}
	free(copy);
	return kinds;
}

void parse_switch_output(const char *text, struct switch_output *when)
{
	bool by_signal = !text || is_word(text, "signal");

	when->enabled = true;
	when->size = 0;
	when->interval_ns = 0;
	if (by_signal)
		return;
	/* Letter case tells only minutes from megabytes. */
	if (!strchr(text, 'm'))
		when->size = value_with_unit(text, size_units);
	if (!when->size)
		when->interval_ns = value_with_unit(text, time_units);
	if (!when->size && !when->interval_ns)
		die("--switch-output takes signal, a size with B, K, M or G, or a time with s, m, h or d, not '%s'",
		    text);
}
