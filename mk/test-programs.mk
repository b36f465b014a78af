# SPDX-License-Identifier: GPL-2.0
#
# The test programs, the benchmark and the workloads that they measure.

HARNESS_SRCS := $(wildcard tests/harness/*.c)
UNIT_SRCS := $(wildcard tests/unit/*.c)
SYSTEM_SRCS := $(wildcard tests/system/*.c tests/system/*/*.c)
METRICS_SRCS := $(wildcard tools/metrics/*.c) tools/cores.c tools/pattern.c
BENCH_SRCS := $(wildcard tests/bench/*.c)
WORKLOAD_SRCS := $(wildcard tests/workloads/*.c tests/workloads/*.S)
TEST_PROGRAMS := unit system bench print-select

# Most tests are written for x86-64. These are the ones that a 32-bit build has. SUITES_32 names
# files of tests/system, helpers among them; MORE_SUITES=NAME... adds to them for one build.
SUITES_32 := i386* families* families/* stat_helpers $(MORE_SUITES)
WORKLOADS_32 := *32 arrays exit hotspots libplugin loop loop_children loop_long loop_threads
ifneq ($(FOR_I386),)
SYSTEM_SRCS := $(sort $(wildcard $(SUITES_32:%=tests/system/%.c)))
WORKLOAD_SRCS := $(wildcard $(WORKLOADS_32:%=tests/workloads/%.[cS]))
TEST_PROGRAMS := system
else
SYSTEM_SRCS := $(filter-out tests/system/i386%,$(SYSTEM_SRCS))
endif

TEST_OBJS := $(call objects,$(HARNESS_SRCS) $(UNIT_SRCS) $(SYSTEM_SRCS) $(BENCH_SRCS))

WORKLOAD_LIB_SRCS := $(filter tests/workloads/lib%.c,$(WORKLOAD_SRCS))
WORKLOADS := $(WORKLOAD_LIB_SRCS:%.c=$(BUILD)/%.so) \
	$(addprefix $(BUILD)/,$(basename $(filter-out $(WORKLOAD_LIB_SRCS),$(WORKLOAD_SRCS))))

# Not the caller's CFLAGS: tests depend on the shape of this code and of its call chains.
WORKLOAD_CFLAGS := -D_GNU_SOURCE $(BASE_CFLAGS) -O1 -g -fno-omit-frame-pointer -Iinclude/uapi \
	-Itests/harness -MMD -MP

.PHONY: test-programs workloads
workloads: $(WORKLOADS)
test-programs: user workloads $(TEST_PROGRAMS:%=$(BUILD)/tests/%) ## build the tests; run nothing

$(TEST_OBJS): PART_CFLAGS = -Itests/harness -Itests/system -Itests/workloads -Imodule/x86/events \
	-Itools $(JSON_CFLAGS)

$(BUILD)/tests/unit: $(call objects,$(UNIT_SRCS) $(HARNESS_SRCS) $(METRICS_SRCS)) $(INTERNAL_LIB)
	$(call say,LD) $(LINK) $^ $(PFM_LIBS) $(CHECK_LIBS) $(JSON_LIBS) -lm -ldl

$(BUILD)/tests/system: $(call objects,$(SYSTEM_SRCS) $(HARNESS_SRCS)) $(SHARED_LIB)
	$(call say,LD) $(LINK) $(RPATH) $^ $(CHECK_LIBS) $(JSON_LIBS) -lm -ldl

$(BUILD)/tests/print-select: $(call objects,tests/print-select.c) $(STATIC_LIB)
	$(call say,LD) $(LINK) $^ $(PFM_LIBS)

$(BUILD)/tests/bench: $(call objects,$(BENCH_SRCS)) $(SHARED_LIB)
	$(call say,LD) $(LINK) $(RPATH) $^ $(PAPI_LIBS)

$(BUILD)/tests/workloads/lib%.so: tests/workloads/lib%.c
	$(call say,CC) $(CC) $(WORKLOAD_CFLAGS) -fPIC -shared -o $@ $<

$(BUILD)/tests/workloads/%: tests/workloads/%.c
	$(call say,CC) $(CC) $(WORKLOAD_CFLAGS) -fPIE -pie -o $@ $< -ldl

$(BUILD)/tests/workloads/%: tests/workloads/%.S
	$(call say,AS) $(CC) $(if $(filter %32,$*),-m32) -g -static -nostdlib -Wa,--noexecstack \
		-MMD -MP -o $@ $<

-include $(TEST_OBJS:.o=.d) $(addsuffix .d,$(basename $(WORKLOADS)))
