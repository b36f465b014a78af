// SPDX-License-Identifier: LGPL-2.1-or-later
/* The part of a perf.data file that describes the events, the machine and the command line. */
#include <cpuid.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <time.h>

#include "build_id.h"
#include "perf_header.h"

/* perf refuses an attribute that is longer than its own. This is the oldest size with our fields. */
#define ATTR_SIZE PERF_ATTR_SIZE_VER3
#define STRING_ALIGN 64

struct builder {
	FILE *out;
	struct perf_preamble *preamble;
	const struct perf_description *description;
};

static void put_u32(FILE *out, uint32_t value)
{
	fwrite(&value, sizeof(value), 1, out);
}

static void put_u64(FILE *out, uint64_t value)
{
	fwrite(&value, sizeof(value), 1, out);
}

static void put_zeros(FILE *out, size_t count)
{
	while (count--)
		fputc(0, out);
}

static void put_string(FILE *out, const char *text)
{
	size_t length = strlen(text), padding = STRING_ALIGN - length % STRING_ALIGN;

	put_u32(out, length + padding);
	fputs(text, out);
	put_zeros(out, padding);
}

static void end_feature(struct builder *builder)
{
	struct perf_preamble *preamble = builder->preamble;

	if (preamble->nr_features) {
		struct perf_section *last = &preamble->features[preamble->nr_features - 1];

		last->size = ftell(builder->out) - last->offset;
	}
}

/* Features must be written in the order of their numbers. */
static FILE *begin_feature(struct builder *builder, enum perf_feature number)
{
	struct perf_preamble *preamble = builder->preamble;

	end_feature(builder);
	preamble->header.features[0] |= 1ULL << number;
	preamble->features[preamble->nr_features++].offset = ftell(builder->out);
	return builder->out;
}

static void put_attr(FILE *out, const struct perf_description *description, unsigned int index)
{
	const struct perfctr_event *event = &description->events->event[index];
	const struct perfctr_options *options = description->options;
	const struct perfctr_code *code =
		&event->code[event->cores ? __builtin_ctz(event->cores) : 0];
	bool perf_type = event->type < PERF_TYPE_MAX,
	     tasks = options->records & PERFCTR_RECORD_TASKS;
	struct perf_event_attr attr = {
		/* A type that perf lacks is written as raw event 0. perf shows the event's name. */
		.type = perf_type ? event->type : PERF_TYPE_RAW,
		.size = ATTR_SIZE,
		.config = perf_type ? code->config : 0,
		.config1 = code->extra,
		.sample_period = event->period,
		.freq = !!(event->flags & PERFCTR_EVENT_FREQUENCY),
		.sample_type = options->sample_type,
		.exclude_user = !(event->flags & PERFCTR_EVENT_USER),
		.exclude_kernel = !(event->flags & PERFCTR_EVENT_KERNEL),
		.exclude_hv = 1,
		.precise_ip = event_is_precise(event) ? 2 : 0,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};

	/* Records of tasks and mappings carry the first event's id, so that event declares them. */
	if (index == 0) {
		attr.comm = tasks;
		attr.comm_exec = tasks;
		attr.task = tasks;
		attr.mmap = !!(options->records & PERFCTR_RECORD_CODE_MAPS);
		attr.mmap2 = attr.mmap;
		attr.mmap_data = !!(options->records & PERFCTR_RECORD_DATA_MAPS);
	}
	fwrite(&attr, ATTR_SIZE, 1, out);
}

static void put_attrs(struct builder *builder)
{
	struct perf_file_header *header = &builder->preamble->header;
	unsigned int nr = builder->description->events->nr;
	uint64_t ids = ftell(builder->out);

	for (unsigned int i = 0; i < nr; i++)
		put_u64(builder->out, i + 1);

	header->attr_size = ATTR_SIZE + sizeof(struct perf_section);
	header->attrs = (struct perf_section){ ftell(builder->out), nr * header->attr_size };
	for (unsigned int i = 0; i < nr; i++) {
		put_attr(builder->out, builder->description, i);
		put_u64(builder->out, ids + i * sizeof(uint64_t));
		put_u64(builder->out, sizeof(uint64_t));
	}
}

static void put_event_names(FILE *out, const struct perf_description *description)
{
	put_u32(out, description->events->nr);
	put_u32(out, ATTR_SIZE);
	for (unsigned int i = 0; i < description->events->nr; i++) {
		put_attr(out, description, i);
		put_u32(out, 1);
		put_string(out, description->events->name[i]);
		put_u64(out, i + 1);
	}
}

static void put_cpu_description(FILE *out)
{
	unsigned int words[13] = { 0 };
	const char *brand = (const char *)words;

	for (unsigned int i = 0; i < 3; i++)
		__get_cpuid(0x80000002 + i, &words[4 * i], &words[4 * i + 1], &words[4 * i + 2],
			    &words[4 * i + 3]);
	put_string(out, brand + strspn(brand, " "));
}

/* perf annotate reads the family and model from this: "GenuineIntel,6,85,4". */
static void put_cpu_signature(FILE *out)
{
	unsigned int vendor[4] = { 0 }, signature, unused, family, model;
	char text[64];

	__cpuid(0, unused, vendor[0], vendor[2], vendor[1]);
	__cpuid(1, signature, unused, unused, unused);
	family = signature >> 8 & 0xf;
	model = signature >> 4 & 0xf;
	if (family >= 6)
		model |= signature >> 12 & 0xf0;
	if (family == 0xf)
		family += signature >> 20 & 0xff;
	snprintf(text, sizeof(text), "%s,%u,%u,%u", (const char *)vendor, family, model,
		 signature & 0xf);
	put_string(out, text);
}

/* /proc has the whole command line as it was typed. Our argv has been changed since. */
static void put_command_line(FILE *out)
{
	FILE *in = fopen("/proc/self/cmdline", "re");
	char *word = NULL;
	size_t room = 0;
	uint32_t nr = 0;

	while (in && getdelim(&word, &room, '\0', in) > 0)
		nr++;
	put_u32(out, nr);
	if (!in)
		return;
	rewind(in);
	while (nr--)
		put_string(out, getdelim(&word, &room, '\0', in) > 0 ? word : "");
	free(word);
	fclose(in);
}

static uint64_t clock_ns(int (*get)(clockid_t, struct timespec *), clockid_t clock)
{
	struct timespec time;

	get(clock, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static void put_features(struct builder *builder)
{
	const struct perfctr_info *info = builder->description->info;
	struct utsname system;
	struct sysinfo memory;
	char version[64];
	FILE *out;

	uname(&system);
	sysinfo(&memory);
	snprintf(version, sizeof(version), "perfctr %s", perfctr_version());

	/* A finished recording replaces this section with one that also lists the programs. */
	out = begin_feature(builder, FEATURE_BUILD_ID);
	if (builder->description->kernel_build_ids)
		put_kernel_build_ids(out);

	put_string(begin_feature(builder, FEATURE_HOSTNAME), system.nodename);
	put_string(begin_feature(builder, FEATURE_OSRELEASE), system.release);
	put_string(begin_feature(builder, FEATURE_VERSION), version);
	put_string(begin_feature(builder, FEATURE_ARCH), system.machine);
	out = begin_feature(builder, FEATURE_NRCPUS);
	put_u32(out, info->cpus_available);
	put_u32(out, info->cpus_online);
	put_cpu_description(begin_feature(builder, FEATURE_CPUDESC));
	put_cpu_signature(begin_feature(builder, FEATURE_CPUID));
	put_u64(begin_feature(builder, FEATURE_TOTAL_MEM),
		(uint64_t)memory.totalram * memory.mem_unit / 1024);
	put_command_line(begin_feature(builder, FEATURE_CMDLINE));
	put_event_names(begin_feature(builder, FEATURE_EVENT_DESC), builder->description);
	put_u64(begin_feature(builder, FEATURE_CLOCKID), clock_ns(clock_getres, CLOCK_MONOTONIC));

	/* One moment on both clocks, with which perf script shows the time of day. */
	out = begin_feature(builder, FEATURE_CLOCK_DATA);
	put_u32(out, 1); /* the layout's version */
	put_u32(out, CLOCK_MONOTONIC);
	put_u64(out, clock_ns(clock_gettime, CLOCK_REALTIME));
	put_u64(out, clock_ns(clock_gettime, CLOCK_MONOTONIC));
	end_feature(builder);
}

void perf_preamble_build(struct perf_preamble *preamble, const struct perf_description *description)
{
	struct builder builder = { .preamble = preamble, .description = description };

	*preamble = (struct perf_preamble){ .header.size = sizeof(preamble->header) };
	memcpy(preamble->header.magic, "PERFILE2", sizeof(preamble->header.magic));
	builder.out = must(open_memstream(&preamble->bytes, &preamble->size));

	put_zeros(builder.out, sizeof(preamble->header));
	put_attrs(&builder);
	put_features(&builder);
	put_zeros(builder.out, -ftell(builder.out) & (sizeof(uint64_t) - 1));
	preamble->header.data.offset = ftell(builder.out);

	if (ferror(builder.out) || fclose(builder.out))
		die("out of memory");
}

struct perf_section *perf_preamble_feature(struct perf_preamble *preamble,
					   enum perf_feature feature)
{
	uint64_t earlier = preamble->header.features[0] & ((1ULL << feature) - 1);

	return &preamble->features[__builtin_popcountll(earlier)];
}
