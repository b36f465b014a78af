// SPDX-License-Identifier: GPL-2.0
/* `perfctr regions report` on made-up files, and libperfctr-regions where it can't count. */
#include <json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness.h"
#include "regions/format.h"

#define REPORT(...) RUN_TOOL("regions", "report", __VA_ARGS__)
#define CSV(...) (assert_status(REPORT("-x,", __VA_ARGS__), 0).out)
#define SCENES build_path("tests/regions/scenes")
#define RECORD_SIZE 192

struct file {
	struct regions_header header;
	char records[16][RECORD_SIZE];
	unsigned int nr_records, nr_threads;
};

static void *add_record(struct file *file, enum regions_kind kind)
{
	struct regions_record *record = (void *)file->records[file->nr_records++];

	*record = (struct regions_record){ kind, RECORD_SIZE };
	file->header.used += RECORD_SIZE;
	return record;
}

/* Every rank is process 7 of its own host. */
static struct file *new_file(int rank, int nr_ranks, const char *list)
{
	struct perfctr_events *events = perfctr_parse(list, "skylake", 0, NULL);
	struct file *file = calloc(1, sizeof(*file));

	file->header = (struct regions_header){
		.magic = REGIONS_MAGIC,
		.version = REGIONS_VERSION,
		.used = sizeof(file->header),
		.flags = REGIONS_EXITED,
		.pid = 7,
		.rank = rank,
		.nr_ranks = nr_ranks,
		.program = "solver",
		.cpu_type = "skylake",
	};
	sprintf(file->header.host, "node%d", rank);
	for (unsigned int i = 0; i < events->nr; i++) {
		struct regions_event *event = add_record(file, REGIONS_EVENT);

		event->event = events->event[i];
		strcpy((char *)(event + 1), events->name[i]);
	}
	return file;
}

/* Adds a thread with one call of one region. Half of each count is exclusive. */
static struct regions_region *add_thread(struct file *file, const char *name, uint64_t first,
					 uint64_t second)
{
	struct regions_thread *thread = add_record(file, REGIONS_THREAD);
	struct regions_region *region = add_record(file, REGIONS_REGION);

	thread->number = file->nr_threads++;
	region->thread = thread->number;
	region->calls = 1;
	region->value[0] = (struct regions_value){ .exclusive = first / 2,
						   .inner = first - first / 2 };
	region->value[1] = (struct regions_value){ .exclusive = second / 2,
						   .inner = second - second / 2 };
	strcpy((char *)region + regions_name_offset(2), name);
	return region;
}

static char *save_part(const struct file *file, const char *name, size_t size)
{
	char *path = temp_path(format("%s.regions", name));
	FILE *out = fopen(path, "w");

	ck_assert(out && fwrite(file, 1, size, out) == size && !fclose(out));
	return path;
}

static char *save(const struct file *file, const char *name)
{
	return save_part(file, name, file->header.used);
}

static struct file *usual_file(int rank, int nr_ranks)
{
	struct file *file = new_file(rank, nr_ranks, "instructions:u,cycles:u");

	add_thread(file, "solve", 1000, 1000);
	return file;
}

static char *save_two_ranks(void)
{
	struct file *file = usual_file(0, 2);

	add_thread(file, "solve", 2000, 4000);
	save(file, "0");
	file = new_file(1, 2, "instructions:u,cycles:u");
	add_thread(file, "solve", 7000, 3000);
	save(file, "1");
	return temp_path("");
}

TEST(ranks_are_merged_over_threads_or_over_processes, "")
{
	char *folder = save_two_ranks();

	ck_assert_str_eq(CSV(folder),
			 "region,quantity,scope,threads,sum,least,mean,most,marks,problem,message\n"
			 "solve,calls,,3,3,1,1.00,1,,,\n"
			 "solve,instructions:u,inclusive,3,10000,1000,3333.33,7000,,,\n"
			 "solve,instructions:u,exclusive,3,5000,500,1666.67,3500,,,\n"
			 "solve,cycles:u,inclusive,3,8000,1000,2666.67,4000,,,\n"
			 "solve,cycles:u,exclusive,3,4000,500,1333.33,2000,,,\n");
	assert_contains(CSV("--per-process", folder),
			"\nsolve,instructions:u,inclusive,2,10000,3000,5000.00,7000,,,\n");
}

TEST(a_file_that_is_named_twice_counts_once, "")
{
	char *folder = save_two_ranks();

	ck_assert_str_eq(CSV(folder, folder, temp_path("1.regions")), CSV(folder));
}

TEST(the_table_shows_the_spread_and_the_metrics, "")
{
	ck_assert_str_eq(assert_status(REPORT(save_two_ranks(), "-M", "ipc"), 0).out,
			 "\n Regions of 3 threads in 2 processes:\n\n"
			 "                                 sum  least   mean   most\n"
			 " solve (3 threads)\n"
			 "   calls                           3      1      1      1\n"
			 "   instructions:u  inclusive  10,000  1,000  3,333  7,000\n"
			 "                   exclusive   5,000    500  1,667  3,500\n"
			 "   cycles:u        inclusive   8,000  1,000  2,667  4,000\n"
			 "                   exclusive   4,000    500  1,333  2,000\n"
			 "   IPC             inclusive    1.25  0.500   1.28   2.33\n"
			 "                   exclusive    1.25  0.500   1.28   2.33\n\n");
}

TEST(a_metric_is_refused_without_its_events, "")
{
	assert_contains(assert_status(REPORT("-M", "branch_mpki", save_two_ranks()), 125).err,
			"needs the event 'branch-misses'");
}

TEST(marks_reach_the_sum_and_the_metric, "")
{
	struct file *file = usual_file(0, 1);
	char *csv;

	add_thread(file, "solve", 1000, 0)->value[1].marks = PERFCTR_MARK_NOT_COUNTED;
	add_thread(file, "never", 10, 0)->value[1].marks = PERFCTR_MARK_NOT_COUNTED;
	csv = CSV("-M", "IPC", save(file, "0"));
	assert_contains(csv, "\nsolve,instructions:u,inclusive,2,2000,1000,1000.00,1000,,,\n");
	assert_contains(csv, "\nsolve,cycles:u,inclusive,1,1000,1000,1000.00,1000,partial,,\n");
	assert_contains(csv, "\nsolve,IPC,inclusive,1,2,1,1,1,partial,,\n");
	assert_contains(csv, "\nnever,IPC,inclusive,0,,,,,not counted,,\n");
}

TEST(json_and_the_table_keep_any_name_as_text, "")
{
	struct file *file = new_file(0, 1, "instructions:u,cycles:u");
	struct json_tokener *tokener = json_tokener_new();
	struct json_object *line;
	char *path, *json;

	add_thread(file, "\"a\",\n\033[2J\xff\xed\xa0\x80 é", UINT64_MAX, 0);
	path = save(file, "0");
	json = assert_status(REPORT("-j", path), 0).out;
	json = strchr(json, '\n') + 1;
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
	line = json_tokener_parse_ex(tokener, json, strcspn(json, "\n"));
	ck_assert_str_eq(json_object_get_string(json_object_object_get(line, "region")),
			 "\"a\",\n\033[2J\\xff\\xed\\xa0\\x80 é");
	ck_assert(json_object_get_uint64(json_object_object_get(line, "sum")) == UINT64_MAX);
	assert_contains(REPORT(path).out,
			"\n \"a\",\\x0a\\x1b[2J\\xff\\xed\\xa0\\x80 é (1 thread)\n");
}

TEST(missing_and_repeated_ranks_are_reported, "")
{
	char *one = save(usual_file(1, 8), "1"), *csv;

	save(usual_file(5, 8), "5");
	save(usual_file(5, 8), "5-again");
	csv = CSV(temp_path(""));
	assert_contains(csv, "of 8 ranks, these have no file: 0,2-4,6-7;");
	assert_contains(csv, ",several-runs,");
	assert_contains(csv, ",inclusive,3,3000,1000,1000.00,1000,partial,");
	assert_contains(CSV(one), ",inclusive,1,1000,1000,1000.00,1000,,");
}

static void assert_left_out(const char *why)
{
	char *csv = assert_status(REPORT("-x,", temp_path("")), 125).out;

	assert_contains(csv, why);
	assert_contains(csv, "\nsolve,instructions:u,inclusive,1,1000,1000,1000.00,1000,partial,");
}

TEST(a_file_that_cant_be_used_is_named_and_the_rest_are_shown, "")
{
	struct file *file = usual_file(1, 2);

	save(usual_file(0, 2), "0");
	file->header.version = REGIONS_VERSION + 1;
	save(file, "1");
	assert_left_out("1.regions is left out: it has format 2, and perfctr");

	file = new_file(1, 2, "instructions:u,branches:u");
	add_thread(file, "solve", 1, 1);
	save(file, "1");
	assert_left_out("1.regions is left out: it has other events than");

	write_file(temp_path("1.regions"), "some notes\n");
	assert_left_out("it is not a file of regions");
	write_file(temp_path("1.regions"), "");
	assert_left_out("it is empty");
	ck_assert(!unlink(temp_path("1.regions")) && !mkfifo(temp_path("1.regions"), 0600));
	assert_left_out("it is not a regular file");
}

TEST(a_file_that_is_cut_short_keeps_its_whole_records, "")
{
	struct file *file = usual_file(0, 1);
	size_t first_thread = file->header.used;

	add_thread(file, "solve", 5, 5);
	for (size_t size = 1; size < file->header.used; size += 61) {
		char *path = save_part(file, "0", size);

		assert_contains(assert_status(REPORT(path), 125).out, "it is cut short");
		if (size >= first_thread)
			assert_left_out("is left out in part");
	}
}

TEST(no_damaged_word_crashes_the_report, "")
{
	static const uint32_t wrong[] = { 0, 64, 0x7fffffc0, UINT32_MAX };
	const struct file *whole = usual_file(0, 1);
	struct command report;

	for (size_t at = 0; at < whole->header.used; at += sizeof(*wrong)) {
		for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
			struct file file = *whole;

			memcpy((char *)&file + at, &wrong[i], sizeof(*wrong));
			save_part(&file, format("1-%zu-%zu", at, i), whole->header.used);
		}
	}
	save(whole, "0");
	report = assert_status(REPORT("-j", temp_path("")), 125);
	assert_contains(report.out, "it is damaged at byte");
	assert_contains(report.out, "its header is damaged");
}

TEST(wrong_usage_names_its_cause, "")
{
	assert_contains(assert_status(RUN_TOOL("regions"), 125).err, "needs a command");
	assert_contains(assert_status(RUN_TOOL("regions", "-j", "report"), 125).err,
			"needs a folder");
	assert_contains(assert_status(REPORT(temp_path("")), 125).err, "has no file whose name");
	assert_contains(assert_status(REPORT(temp_path("none")), 125).err, "No such file");
	assert_contains(assert_status(REPORT("-e", "cycles", "."), 125).err,
			"for running a command");
	assert_contains(assert_status(RUN_TOOL("regions", "-e", "cylces", "true"), 125).err,
			"cycles");
}

TEST(with_no_module_the_program_runs_on_and_the_report_says_why, "")
{
	char *folder = temp_path("perfctr-regions");

	if (!access(PERFCTR_DEVICE, F_OK))
		skip("the module is loaded");
	ck_assert(!chdir(temp_path("")));
	ck_assert_str_eq(RUN_OK(SCENES, "forks").err, "");
	ck_assert(access(folder, F_OK));

	setenv("PERFCTR_REGIONS_EVENTS", "cycles", 1);
	assert_contains(RUN_OK(SCENES, "many", "10").err, "doesn't count its regions");
	assert_contains(assert_status(REPORT(folder), 125).out, "the perfctr module is");
}

TEST(with_no_folder_the_program_runs_on, "")
{
	setenv("PERFCTR_REGIONS_DIR", "/dev/null/files", 1);
	assert_contains(RUN_OK(SCENES, "many", "10").err, "cannot use the folder /dev/null/files");
}
